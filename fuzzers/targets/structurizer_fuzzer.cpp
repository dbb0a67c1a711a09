#include "fuzzers/targets/runtime/differential.h"
#include "oracles/structurizer/oracle.h"

namespace ravel::fuzzers {

std::vector<oracles::OracleInfo> fuzzed_oracles() { return {oracles::structurizer_oracle()}; }

} // namespace ravel::fuzzers
