#include "fuzzers/targets/runtime/differential.h"
#include "oracles/spirv/opt/oracle.h"

namespace ravel::fuzzers {

std::vector<oracles::OracleInfo> fuzzed_oracles() { return {oracles::spirv_opt_oracle()}; }

} // namespace ravel::fuzzers
