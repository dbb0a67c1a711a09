#pragma once

#include "ir/case.h"
#include "ir/limits.h"
#include "ir/shapes.h"
#include "support/choices.h"

namespace ravel::fuzzers {

/// How a case's graphs are drawn.
enum class Family : uint8_t { Structured, Acyclic, Reducible, Irreducible };
constexpr auto family_names = std::to_array<std::string_view>({"structured", "acyclic", "reducible", "irreducible"});

struct GeneratorOptions {
  ir::Limits limits;
  /// The case has about this many blocks over all functions. If this is absent, a size is drawn for each case.
  std::optional<uint32_t> blocks;
  /// A drawn size above this is cut down to it.
  uint32_t most_drawn_blocks = ir::max_blocks;
  /// Launches one group of this many lanes, or as many as the limits allow. If it is absent, a launch is drawn for each
  /// case.
  std::optional<uint32_t> lanes;
  /// If this is absent, a family is drawn for each case.
  std::optional<Family> family;
  /// Makes the case sparse (see `Swarm::sparse`), with no feature beyond the basic ones. Otherwise both of those are
  /// drawn.
  bool sparse = false;
  /// The case has none of these shapes. Only the limits override this, and it overrides `blocks` and `family`.
  ir::ShapeSet avoid;
};

/// A valid case within the limits, whose lanes all finish, whatever the choices are. Its values are numbered as the
/// parser would number them.
ir::Case generate_case(Choices& choices, const GeneratorOptions& options = {});

/// A case, and how it came about.
struct Generated {
  ir::Case subject;
  Family family = Family::Structured;
  /// The number of programs that were thrown away first, because their lanes did not finish or they had an avoided
  /// shape.
  uint32_t retries = 0;
  /// Whether every try failed, so that this is a fallback of one or two blocks.
  bool trivial = false;
};
Generated generate(Choices& choices, const GeneratorOptions& options = {});

/// Turns bare graphs into a valid case whose lanes all finish. Of a skeleton, only the blocks, terminator kinds, edge
/// targets and declarations are read, and those are kept exactly. Its first block has no predecessor.
///
/// The first skeleton becomes the entry function, and each other one is called from an earlier one, unless it cannot
/// return. No lane takes an edge from which it could not return. If no lane can get through the first skeleton, a new
/// entry function of three blocks is put in front, which calls it on an edge that is never taken.
///
/// The options govern what is added: a skeleton's own yields, size and shapes are the caller's to keep within them.
ir::Case flesh_out(std::span<const ir::Function> skeletons, Choices& choices, const GeneratorOptions& options = {});
inline ir::Case flesh_out(const ir::Function& skeleton, Choices& choices, const GeneratorOptions& options = {}) {
  return flesh_out(std::span(&skeleton, 1), choices, options);
}

} // namespace ravel::fuzzers
