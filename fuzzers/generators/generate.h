#pragma once

#include "ir/case.h"
#include "ir/limits.h"
#include "support/choices.h"

namespace ravel::fuzzers {

struct GeneratorOptions {
  ir::Limits limits;
  /// About this many blocks over all functions. Drawn for each case if absent.
  std::optional<uint32_t> blocks;
};

/// A valid case within the limits, whose lanes all finish, for any choices. Its values are numbered as the parser's.
ir::Case generate_case(Choices& choices, const GeneratorOptions& options = {});

} // namespace ravel::fuzzers
