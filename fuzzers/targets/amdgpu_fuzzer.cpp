#include "fuzzers/targets/runtime/differential.h"
#include "oracles/amdgpu/oracle.h"
#include "oracles/llvm/cfg/oracle.h"

namespace ravel::fuzzers {

std::vector<oracles::OracleInfo> fuzzed_oracles() { return {oracles::amdgpu_oracle(), oracles::llvm_cfg_oracle()}; }

} // namespace ravel::fuzzers
