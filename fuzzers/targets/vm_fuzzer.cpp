#include "fuzzers/targets/runtime/differential.h"
#include "oracles/vm/oracle.h"

namespace ravel::fuzzers {

std::vector<oracles::OracleInfo> fuzzed_oracles() { return {oracles::vm_oracle()}; }

} // namespace ravel::fuzzers
