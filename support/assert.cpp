#include "support/assert.h"

#include <fmt/core.h>

#include <cstdlib>

namespace ravel {

void broken_invariant(const char* text, std::source_location where) {
  fmt::print(stderr, "ASSERTION FAILED: {} ({}:{})\n", text, where.file_name(), where.line());
  std::abort();
}

} // namespace ravel
