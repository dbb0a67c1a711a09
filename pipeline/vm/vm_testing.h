#pragma once

#include "pipeline/vm/text.h"

#include <stdexcept>

namespace ravel::vm::testing {

/// The module that a test spells out, without its `bytecode 1` line. A mistake in it fails the test.
inline Module module_of(std::string_view text) {
  auto module = assemble(fmt::format("bytecode {}\n{}", format_version, text));
  if (!module)
    throw std::invalid_argument(module.error().message);
  return *std::move(module);
}

} // namespace ravel::vm::testing
