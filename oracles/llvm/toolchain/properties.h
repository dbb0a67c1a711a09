#pragma once

#include "oracles/artifact.h"
#include "oracles/outcome.h"

#include <span>

namespace ravel::llvm_ir {

/// A property of every function's graph, which a pass may need or may promise.
enum class Property : uint8_t {
  /// Blocks end only in `br`, `switch`, `ret` and `unreachable`.
  PlainTerminators,
  NoSwitch,
  OneReturn,
  Reducible,
  /// The edges that leave a loop all lead to one block. This is asked only of reducible graphs.
  OneExitPerLoop,
};

struct Breach {
  /// What breaks the property, as in "an irreducible cycle".
  std::string_view what;
  /// Where the property is broken, as in "at %a in @f".
  std::string where;
};

/// The first of the properties that some function of a valid module lacks.
oracles::OrOutcome<std::optional<Breach>> find_breach(const oracles::Artifact& module,
                                                      std::span<const Property> properties);

} // namespace ravel::llvm_ir
