#include "fuzzers/generators/swarm_types.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::Feature;
using ir::Features;
using ir::Type;
using ir::TypeKind;

constexpr uint32_t rich_percent = 55;
/// A rich case is one with more than the basic features. It has one of these themes, and each of the others with the
/// chance below.
constexpr auto themes = std::to_array<Feature>({Feature::I16, Feature::Vectors, Feature::Aggregates, Feature::Division,
                                                Feature::Arithmetic, Feature::Bits, Feature::F32, Feature::Pointers});
constexpr uint32_t further_theme_percent = 20;

Features draw_themes(Features offered, Choices& choices) {
  std::vector<Feature> open;
  std::ranges::copy_if(themes, std::back_inserter(open), [&](Feature theme) { return offered.contains(theme); });
  if (open.empty() || !choices.percent(rich_percent))
    return {};
  Features drawn{choices.pick(open)};
  for (const Feature theme : open)
    drawn.insert_if(choices.percent(further_theme_percent), theme);
  return drawn;
}

/// Adds the features that go with the themes.
Features draw_companions(Features drawn, Choices& choices) {
  // Narrow elements and accesses are where vectors and memory go wrong.
  const bool packs = drawn.intersects({Feature::Vectors, Feature::Aggregates, Feature::Pointers});
  if (drawn.contains(Feature::I16) || (packs && choices.percent(60))) {
    drawn = drawn.without({Feature::I16});
    for (const ir::ScalarInfo& row : ir::scalar_table)
      if (row.kind == TypeKind::Word && row.width < 32 && choices.percent(75))
        drawn.insert(row.features);
  }
  if (drawn.contains(Feature::F32)) {
    drawn.insert_if(choices.percent(40), Feature::F16);
    drawn.insert_if(choices.percent(30), Feature::F64);
    drawn.insert_if(choices.percent(50), Feature::Ieee);
  }
  drawn.insert_if(drawn.contains(Feature::Pointers) && choices.percent(50), Feature::FlatPointers);
  return drawn;
}

Type draw_number(const Swarm& swarm, Choices& choices) {
  const bool floats = swarm.has(Feature::F32) && choices.one_in(2);
  return choices.pick(swarm.scalars(floats ? TypeKind::Float : TypeKind::Word));
}

Type draw_vector(const Swarm& swarm, Choices& choices) {
  const Type scalar = choices.one_in(12) ? Type::I1 : draw_number(swarm, choices);
  return ir::vector_of(scalar, choices.pick(std::array{2U, 2U, 3U, 4U, 4U}));
}

Type draw_aggregate(const Swarm& swarm, Choices& choices) {
  const auto draw_member = [&] {
    if (swarm.has(Feature::Vectors) && choices.one_in(4))
      return draw_vector(swarm, choices);
    return choices.one_in(6) ? Type::I1 : draw_number(swarm, choices);
  };
  std::vector<Type> members(choices.pick(std::array{1U, 2U, 2U, 2U, 3U, 3U, 4U}));
  std::ranges::generate(members, draw_member);
  return choices.one_in(3) ? ir::array_of(members[0], static_cast<uint32_t>(members.size())) : ir::struct_of(members);
}

} // namespace

void draw_rich_types(Swarm& swarm, Choices& choices) {
  Features offered = swarm.limits.features;
  if (!swarm.allows(ir::Shape::Array))
    offered = offered.without({Feature::Pointers});
  const Features themes_drawn = draw_themes(offered, choices);
  if (themes_drawn.empty())
    return;
  swarm.features.insert(draw_companions(themes_drawn, choices).without(ir::all_features.without(offered)));
  swarm.idiom_percent = choices.pick(std::array{0U, 25U, 50U, 50U, 80U});

  std::vector<Type> added;
  for (const TypeKind kind : {TypeKind::Word, TypeKind::Float, TypeKind::Pointer})
    for (const Type type : swarm.scalars(kind))
      if (!swarm.uses(type) && (kind != TypeKind::Pointer || type == Type::FlatPointer || choices.percent(70)))
        added.push_back(type);
  for (uint32_t n = swarm.has(Feature::Vectors) ? choices.between(1, 2) : 0; n > 0; --n)
    added.insert(added.end(), 2, draw_vector(swarm, choices));
  for (uint32_t n = swarm.has(Feature::Aggregates) ? choices.between(1, 2) : 0; n > 0; --n)
    added.insert(added.end(), 2, draw_aggregate(swarm, choices));
  swarm.types.insert(swarm.types.end(), added.begin(), added.end());
  if (swarm.has(Feature::Pointers)) {
    swarm.array_words = pointed_words;
    swarm.alignment = choices.pick(std::array{1U, 2U, 4U, 4U, 4U, 8U, 16U});
  }
}

} // namespace ravel::fuzzers
