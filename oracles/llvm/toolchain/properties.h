#pragma once

#include "oracles/artifact.h"
#include "oracles/outcome.h"

#include <span>

namespace ravel::llvm_ir {

/// What a pass may need of every function's graph, or promise of it.
enum class Property : uint8_t {
  /// Blocks end only in `br`, `switch`, `ret` and `unreachable`.
  PlainTerminators,
  NoSwitch,
  OneReturn,
  Reducible,
  /// The edges that leave a loop all lead to one block. Asked only of reducible graphs.
  OneExitPerLoop,
};

struct Breach {
  /// As in "an irreducible cycle".
  std::string_view what;
  /// As in "at %a in @f".
  std::string where;
};

/// The first of the properties that some function of a valid module lacks.
oracles::OrOutcome<std::optional<Breach>> find_breach(const oracles::Artifact& module,
                                                      std::span<const Property> properties);

} // namespace ravel::llvm_ir
