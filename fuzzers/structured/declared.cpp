#include "fuzzers/structured/declared.h"

#include "fuzzers/generators/assemble.h"
#include "fuzzers/generators/interactions.h"
#include "fuzzers/generators/skeleton.h"
#include "fuzzers/structured/grammar.h"
#include "fuzzers/structured/moves.h"
#include "ir/dominators.h"
#include "ir/edit.h"
#include "ir/interpreter.h"
#include "pipeline/spirv/validator/validate.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::Shape;

/// The size of the function that `flesh_out` may put in front.
constexpr uint32_t wrapper_blocks = 3;
constexpr uint32_t max_rounds = 40;

void put_in_order(ir::Function& skeleton) { ir::reorder_blocks(skeleton, spirv::structured_order(skeleton)); }

/// Puts the blocks in a random order in which each comes after its dominator.
void shuffle_blocks(ir::Function& skeleton, Choices& choices) {
  const ir::Dominators dominators(ir::control_flow_graph(skeleton));
  IndexVector<BlockId, std::vector<BlockId>> children(skeleton.blocks.size());
  for (const BlockId block : skeleton.blocks.ids())
    if (block != ir::entry_block)
      children[dominators.immediate(block).value_or(ir::entry_block)].push_back(block);
  std::vector<BlockId> order;
  for (std::vector<BlockId> ready{ir::entry_block}; !ready.empty();) {
    std::swap(ready[choices.below(ready.size())], ready.back());
    order.push_back(ready.back());
    ready.pop_back();
    ready.insert(ready.end(), children[order.back()].begin(), children[order.back()].end());
  }
  ir::reorder_blocks(skeleton, order);
}

/// Reaches the valid graphs that the grammar does not, by making moves and keeping those that break no rule.
void wander(ir::Function& skeleton, uint32_t steps, Choices& choices) {
  for (; steps > 0; --steps) {
    ir::Function moved = skeleton;
    move_something(moved, choices);
    put_in_order(moved);
    if (ir::depth_first(ir::structural_graph(moved)).preorder.size() == moved.blocks.size() && !spirv::validate(moved))
      skeleton = std::move(moved);
  }
}

void add_yields(ir::Function& skeleton, bool at_least_one, Choices& choices) {
  // A trace holds few entries, so a large graph gets no more yields than a middling one.
  const size_t odds = std::max<size_t>(4, skeleton.blocks.size() / 8);
  for (ir::Block& block : skeleton.blocks)
    if (block.terminator.kind == ir::TerminatorKind::Br && (std::exchange(at_least_one, false) || choices.one_in(odds)))
      block.terminator.kind = ir::TerminatorKind::Yield;
}

bool runs_a_yield(const ir::Case& subject) {
  const auto finished = ir::run(subject);
  return finished && std::ranges::any_of(finished->traces, [](const ir::Trace& trace) {
           return std::ranges::any_of(trace, [](const auto& entry) { return entry.tag == ir::Tag::Yield; });
         });
}

struct Wishes {
  bool yields = false;
  bool moved = false;
  /// Whether the graph is one that a front end would emit.
  bool from_statements = false;
};

ir::Function draw_function(uint32_t blocks, Wishes wishes, const GeneratorOptions& options, Choices& choices) {
  const ir::ShapeSet avoid = options.avoid;
  const auto grammar = wishes.from_statements ? statement_skeleton : declared_skeleton;
  ir::Function skeleton = grammar(blocks, !avoid.contains(Shape::Switch), !avoid.contains(Shape::Loop), choices);
  put_in_order(skeleton);
  // Dead code is mostly removed, since the specification leaves open whether some of it is valid.
  if (!choices.one_in(4) || spirv::validate(skeleton))
    ir::remove_unreachable_blocks(skeleton);
  if (choices.percent(wishes.from_statements ? 10 : 50))
    wander(skeleton, choices.between(1, 30), choices);
  if (wishes.moved) {
    move_something(skeleton, choices);
    put_in_order(skeleton);
  }
  if (choices.one_in(wishes.from_statements ? 12 : 3))
    shuffle_blocks(skeleton, choices);
  if (wishes.yields)
    add_yields(skeleton, options.limits.prefer_yields, choices);
  return skeleton;
}

ir::Case generate_with(bool moved, uint32_t usual_blocks, Choices& choices, const GeneratorOptions& options) {
  const ir::Limits& limits = options.limits;
  const bool yields =
      limits.yields && !options.avoid.contains(Shape::Yield) && (limits.prefer_yields || choices.one_in(8));
  const bool may_wrap = limits.blocks > 2 * wrapper_blocks && !options.avoid.contains(Shape::Call);
  uint32_t blocks =
      std::clamp(options.blocks.value_or(choices.between(3, choices.one_in(3) ? usual_blocks / 3 : usual_blocks)), 1U,
                 std::max(1U, limits.blocks - (may_wrap ? wrapper_blocks : 0)));
  const bool from_statements = !moved && choices.percent(45);
  GeneratorOptions body_options = options;
  body_options.sparse |= from_statements && choices.percent(70);

  for (uint32_t round = 0; round < max_rounds; ++round) {
    // A small graph is less likely to have an avoided shape, or to nest too deeply.
    if (round > 8)
      blocks = std::max(std::min(blocks, 3U), blocks * 3 / 4);
    const uint32_t functions = may_wrap && blocks >= 8 && choices.one_in(3) ? choices.between(2, 3) : 1;
    const uint32_t moved_one = moved ? choices.below(functions) : functions;
    std::vector<ir::Function> skeletons;
    for (uint32_t position = 0; position < functions; ++position) {
      const bool may_yield = yields && (position == 0 || !options.avoid.contains(Shape::YieldInCallee));
      skeletons.push_back(
          draw_function(blocks / functions, {may_yield, position == moved_one, from_statements}, options, choices));
    }
    const bool suits = std::ranges::all_of(skeletons, [&](const ir::Function& skeleton) {
      return (options.avoid.empty() || !ir::graph_shapes(skeleton).intersects(options.avoid)) &&
             (moved || !spirv::validate(skeleton));
    });
    // Code that no lane can run is worth validating, and worthless to a driver.
    if (!suits || !(can_return(skeletons[0]) || (moved && may_wrap)))
      continue;
    ir::Case subject = flesh_out(skeletons, choices, body_options);
    if (ir::block_count(subject.program) <= limits.blocks && (moved || !spirv::validate(subject.program)) &&
        (!yields || !limits.prefer_yields || runs_a_yield(subject)))
      return subject;
  }
  return flesh_out(declared_skeleton(1, false, false, choices), choices, options);
}

} // namespace

ir::Case generate_declared_case(Choices& choices, const GeneratorOptions& options) {
  const InteractionPlan plan = plan_interactions(choices, options);
  ir::Case subject = generate_with(false, 48, choices, plan.options);
  add_interactions(subject, plan, options, choices);
  return subject;
}

ir::Case generate_nearly_declared_case(Choices& choices, const GeneratorOptions& options) {
  return generate_with(true, 24, choices, options);
}

} // namespace ravel::fuzzers
