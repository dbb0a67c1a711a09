#include "fuzzers/targets/runtime/differential.h"
#include "oracles/spirv/val/oracle.h"

namespace ravel::fuzzers {

std::vector<oracles::OracleInfo> fuzzed_oracles() { return {oracles::spirv_val_oracle()}; }

} // namespace ravel::fuzzers
