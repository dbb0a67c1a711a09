#include "fuzzers/generators/swarm.h"

#include "fuzzers/generators/swarm_types.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::Op;
using ir::Shape;
using ir::Type;

constexpr uint32_t usual_most_yields = 4;
/// A case of over 800 instructions meets about half as many causes in a minute as one of 200. So a case's statements
/// are limited in all, and a large graph has few in each block.
constexpr uint32_t most_statements = 56;

uint32_t draw_blocks(Choices& choices) {
  // Cases of 9 to 24 blocks meet the most causes in a minute. Smaller ones pay a compiler's fixed costs for little
  // code, and in larger ones its cost grows faster than the chance of a bug.
  constexpr std::array<uint32_t, 7> bounds{3, 9, 17, 33, 65, 257, 3001};
  constexpr std::array<uint32_t, 6> weights{660, 860, 380, 80, 18, 2};
  const size_t band = choices.weighted(weights);
  return choices.between(bounds[band], bounds[band + 1] - 1);
}

Family draw_family(Choices& choices, const GeneratorOptions& options) {
  constexpr std::array<uint32_t, 4> weights{30, 10, 22, 38};
  const size_t allowed = options.avoid.contains(Shape::Loop) ? 2 : options.avoid.contains(Shape::Irreducible) ? 3 : 4;
  if (options.family && std::to_underlying(*options.family) < allowed)
    return *options.family;
  return static_cast<Family>(choices.weighted(std::span(weights).first(allowed)));
}

/// Draws whether a case has a feature that leads to `shape`. It never has one whose shape is to be avoided.
bool draw_feature(Choices& choices, const Swarm& swarm, Shape shape, uint32_t percent) {
  return choices.percent(percent) && swarm.allows(shape);
}

void draw_graphs(Swarm& swarm, Choices& choices, const GeneratorOptions& options) {
  swarm.family = draw_family(choices, options);
  swarm.blocks = std::min(options.blocks ? *options.blocks : std::min(draw_blocks(choices), options.most_drawn_blocks),
                          swarm.limits.blocks);
  swarm.blocks = std::max(swarm.blocks, 1U);
  swarm.switches = draw_feature(choices, swarm, Shape::Switch, 45);
  swarm.graph_style = choices.bits32();
  if (draw_feature(choices, swarm, Shape::Yield, swarm.limits.prefer_yields ? 100 : 22) && swarm.limits.yields)
    swarm.yield_percent = choices.between(8, 30);
  if (draw_feature(choices, swarm, Shape::ManyLiveValues, 2))
    swarm.spilled_values = choices.between(ir::many_live_values, 280);
  if (options.blocks)
    return;
  // Unless the frame is in memory, each live value takes a phi at each lowered yield, and compilers take quadratic time
  // in those. Without these two bounds, 1 case in 150 cost LLVM's AMDGPU backend more than all the others together.
  if (swarm.spilled_values != 0)
    swarm.blocks = std::min(swarm.blocks, swarm.yield_percent != 0 && !swarm.limits.cheap_yields ? 5U : 24U);
  if (!swarm.limits.cheap_yields)
    swarm.yield_percent = std::min(swarm.yield_percent, std::max(1U, 100 * usual_most_yields / swarm.blocks));
}

void draw_calls(Swarm& swarm, Choices& choices) {
  swarm.ids = choices.percent(45) ? IdUse::Anywhere : IdUse::None;
  // Where yields must be uniform, only callees can diverge.
  if (!draw_feature(choices, swarm, Shape::Call, swarm.limits.uniform_yields ? 70 : 38))
    return;
  const uint32_t most = std::min({2 + swarm.blocks / 6, swarm.blocks, 12U});
  swarm.functions = choices.between(std::min(2U, most), most);
  swarm.indirect_calls = draw_feature(choices, swarm, Shape::IndirectCall, 25) && swarm.limits.indirect_calls;
  swarm.recursion = draw_feature(choices, swarm, Shape::Recursion, 15) && swarm.limits.recursion;
  swarm.wide_calls = draw_feature(choices, swarm, Shape::ManyArguments, 16);
  if (swarm.functions >= 3 && draw_feature(choices, swarm, Shape::IdInDeepCallee, 30))
    swarm.ids = IdUse::DeepCallee;
}

void draw_recipes(Swarm& swarm, Choices& choices) {
  for (const ir::OpInfo& op : ir::op_table()) {
    // Compares are left to `Values::test`, which keeps them from always coming out one way.
    // Floats, composites and pointers have files of their own.
    if (op.compute == nullptr || op.operand_count() == 0 || op.result == ir::Slot::Mask || op.op == Op::Flatten ||
        !swarm.has(op.op))
      continue;
    if ((op.op == Op::Copy && swarm.copy_percent == 0) || (op.op == Op::Unbox && !swarm.uses(Type::Ref)))
      continue;
    // These ops lose no bit of an operand, so a wrong value gets through them. They always have a weight, so that every
    // type keeps a recipe.
    const bool lossless = op.op == Op::Add || op.op == Op::Sub || op.op == Op::Xor || op.op == Op::Box;
    const uint32_t weight = lossless ? choices.between(2, 4) : draw_weight(choices, 1, 40);
    for (Type t : swarm.types) {
      if (op.types == ir::TypeClass::Unused ? t != Type::I32 : !ir::admits(op.types, t))
        continue;
      for (Type result : swarm.types)
        if (auto& recipes = swarm.recipes[result]; ir::fits(op.result, t, result))
          recipes.insert(recipes.end(), weight, {op.op, t});
    }
  }
}

void draw_data(Swarm& swarm, Choices& choices, bool sparse) {
  swarm.types = {Type::I32, Type::I1};
  if (draw_feature(choices, swarm, Shape::I64, 30) && swarm.limits.features.contains(ir::Feature::I64)) {
    swarm.types.push_back(Type::I64);
    swarm.features.insert(ir::Feature::I64);
  }
  if (draw_feature(choices, swarm, Shape::Ref, swarm.yield_percent != 0 ? 50 : 12))
    swarm.types.push_back(Type::Ref);
  if (draw_feature(choices, swarm, Shape::Array, 14))
    swarm.array_words = choices.pick(std::array{2U, 4U, 4U, 8U, 16U, 64U});
  if (!sparse)
    draw_rich_types(swarm, choices);
  swarm.sparse = sparse || choices.percent(swarm.rich() ? 15 : 50);
  swarm.observation = static_cast<Observation>(choices.weighted(std::array{35U, 30U, 20U, 15U}));
  swarm.hoist_constants = choices.percent(50);
  swarm.variables = choices.pick(std::array{1U, 2U, 2U, 3U, 3U, 4U, 5U, 8U});
  swarm.statements = choices.pick(std::array{1U, 1U, 1U, 2U, 2U, 4U});
  // A small graph compiles quickly, which leaves time for more of the types and ops that such a case is for.
  if (swarm.rich() && swarm.blocks <= 8)
    swarm.statements *= 3;
  swarm.uniform_percent = choices.pick(std::array{0U, 0U, 0U, 15U, 15U, 30U, 30U, 50U, 50U, 100U});
  if (!swarm.allows(Shape::DivergentBranch))
    swarm.uniform_percent = 100;
  swarm.empty_percent = swarm.allows(Shape::EmptyBlock) ? draw_weight(choices, 20) : 0;
  swarm.phi_percent = draw_weight(choices, 25, 75);
  swarm.swap_percent = swarm.allows(Shape::ArgumentSwap) ? draw_weight(choices, 20, 20) : 0;
  swarm.copy_percent = swarm.allows(Shape::Copy) ? draw_weight(choices, 20, 45) : 0;
  swarm.reuse_percent = swarm.allows(Shape::ConditionAsData) ? draw_weight(choices, 15) : 0;
}

void draw_conditions(Swarm& swarm, Choices& choices) {
  swarm.condition_weights = {
      1 + draw_weight(choices, 8, 80), draw_weight(choices, 8, 80),
      draw_weight(choices, 3),         draw_weight(choices, 2, 40),
      draw_weight(choices, 1, 40),     swarm.allows(Shape::ConstantCondition) ? draw_weight(choices, 1, 15) : 0};
  swarm.guard_weights = {1 + draw_weight(choices, 6), draw_weight(choices, 6),     draw_weight(choices, 4),
                         draw_weight(choices, 2, 40), draw_weight(choices, 4, 50), draw_weight(choices, 2, 25),
                         draw_weight(choices, 1, 30)};
}

/// Makes a case sparse, by taking away most of the data flow that keeps a compiler from analysing it.
void thin_out(Swarm& swarm, Choices& choices) {
  swarm.observation = static_cast<Observation>(choices.weighted(std::array{55U, 15U, 25U, 5U}));
  swarm.hoist_constants = false;
  swarm.variables = 1;
  swarm.statements = choices.pick(std::array{1U, 1U, 2U, 2U, 3U});
  swarm.empty_percent = swarm.allows(Shape::EmptyBlock) ? choices.between(40, 90) : 0;
  swarm.phi_percent = swarm.swap_percent = swarm.copy_percent = swarm.reuse_percent = 0;
  swarm.local_percent = choices.pick(std::array{85U, 100U, 100U});
  for (uint32_t& weight : swarm.condition_weights)
    weight /= 6;
}

void draw_locals(Swarm& swarm, Choices& choices) {
  if (swarm.sparse)
    thin_out(swarm, choices);
  else if (choices.percent(55))
    swarm.local_percent = choices.between(25, 60);
  else
    return;
  swarm.locals = choices.pick(std::array{1U, 2U, 3U, 3U, 4U, 4U, 6U});
  swarm.local_weights = {1 + draw_weight(choices, 4, 90), draw_weight(choices, 3, 75), draw_weight(choices, 2, 50)};
  swarm.local_use_weights = {1 + draw_weight(choices, 4, 90), draw_weight(choices, 2, 70), draw_weight(choices, 3, 80),
                             draw_weight(choices, 2, 80)};
  const auto weight = [&](Condition kind) -> uint32_t& { return swarm.condition_weights[std::to_underlying(kind)]; };
  weight(Condition::Local) = draw_weight(choices, 8, 85);
  weight(Condition::Small) = 2 + draw_weight(choices, 4, 80);
  weight(Condition::Merged) = draw_weight(choices, 2, 50);
  weight(Condition::Repeated) = draw_weight(choices, 3, 50);
  swarm.counted_percent = draw_weight(choices, 33, swarm.sparse ? 90 : 60);
  swarm.flag_exit_percent = draw_weight(choices, 33, 70);
  swarm.state_percent = draw_weight(choices, 33, 80);
  swarm.short_circuit_percent = draw_weight(choices, 25);
}

} // namespace

bool Swarm::uses(Type type) const { return std::ranges::count(types, type) != 0; }

std::vector<Type> Swarm::scalars(ir::TypeKind kind) const {
  std::vector<Type> found;
  for (const ir::ScalarInfo& row : ir::scalar_table)
    if (row.kind == kind && row.features.subset_of(features))
      found.push_back(row.type);
  return found;
}

bool wants_yield(const GeneratorOptions& options) {
  const ir::Limits& limits = options.limits;
  return limits.prefer_yields && limits.yields && limits.blocks >= 2 && !options.avoid.contains(Shape::Yield);
}

uint32_t draw_weight(Choices& choices, uint32_t usual, uint32_t on_percent) {
  return choices.percent(on_percent) ? choices.between(usual, 3 * usual) : 0;
}

Swarm draw_swarm(Choices& choices, const GeneratorOptions& options) {
  Swarm swarm{.avoid = options.avoid, .limits = options.limits};
  draw_graphs(swarm, choices, options);
  draw_calls(swarm, choices);
  draw_data(swarm, choices, options.sparse);
  draw_conditions(swarm, choices);
  draw_locals(swarm, choices);
  swarm.statements = std::clamp(most_statements / swarm.blocks, 1U, swarm.statements);
  draw_recipes(swarm, choices);
  return swarm;
}

} // namespace ravel::fuzzers
