#include "oracles/registry/registry.h"

namespace ravel::oracles {

#define RAVEL_ORACLE(function) OracleInfo function();
#define RAVEL_MISSING_ORACLE(name, needs)
#include "registered.inc"
#undef RAVEL_ORACLE
#undef RAVEL_MISSING_ORACLE

namespace {

[[maybe_unused]] OracleInfo missing(std::string name, std::string_view needs) {
  return {.name = std::move(name), .open = [needs](const Tools&) -> Result<std::unique_ptr<Oracle>> {
            return error("not in this build; install {} and build again", needs);
          }};
}

} // namespace

std::vector<OracleInfo> registered_oracles() {
#define RAVEL_ORACLE(function) function(),
#define RAVEL_MISSING_ORACLE(name, needs) missing(name, needs),
  return {
#include "registered.inc" // NOLINT(readability-duplicate-include)
  };
}

} // namespace ravel::oracles
