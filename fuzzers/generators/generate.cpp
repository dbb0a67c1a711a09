#include "fuzzers/generators/generate.h"

#include "fuzzers/generators/assemble.h"
#include "fuzzers/generators/inputs.h"
#include "fuzzers/generators/interactions.h"
#include "fuzzers/generators/skeleton.h"
#include "ir/edit.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::Shape;

/// The most rounds for one case, which bounds the work whatever the choices are. Each round draws a new swarm.
constexpr uint32_t max_rounds = 40;

/// Draws the graph of each function. It fails if a graph has an avoided shape, or if the graphs are too large or lack
/// the yield that is wanted.
std::optional<std::vector<ir::Function>> draw_skeletons(const Swarm& swarm, bool must_yield, Choices& choices) {
  // Functions that may yield come first, which leaves the others free of what the limits ask of those.
  const bool callees_yield = swarm.allows(Shape::YieldInCallee) && choices.percent(70);
  const uint32_t yielding = swarm.yield_percent == 0 ? 0 : callees_yield ? choices.between(1, swarm.functions) : 1;
  std::vector<ir::Function> skeletons(swarm.functions);
  uint32_t rest = swarm.blocks;
  size_t blocks = swarm.recursion ? 2 : 0;
  for (uint32_t i = swarm.functions; i-- > 0;) {
    const uint32_t share = i == 0 ? rest : choices.between(1, std::max(1U, std::min(rest - i, 3 * rest / (2 * i + 2))));
    rest -= share;
    uint32_t tries = 0;
    do {
      if (++tries > 4)
        return std::nullopt;
      skeletons[i] = draw_skeleton(share, i != 0, i < yielding, swarm, choices);
    } while ((!swarm.avoid.empty() && ir::graph_shapes(skeletons[i]).intersects(swarm.avoid)) ||
             (must_yield && i + 1 == yielding && !has_yield(skeletons[i])));
    blocks += skeletons[i].blocks.size();
  }
  if (blocks > swarm.limits.blocks)
    return std::nullopt;
  return skeletons;
}

/// Assembles with more caution each time that the lanes do not finish.
std::optional<ir::Case> assemble_with_repair(std::span<const ir::Function> skeletons, const ir::Launch& launch,
                                             Swarm swarm, uint32_t most_caution, Choices& choices, uint32_t& retries) {
  for (; swarm.caution <= most_caution; ++swarm.caution, ++retries)
    if (auto subject = assemble(skeletons, launch, swarm, choices))
      return subject;
  return std::nullopt;
}

/// The avoided shapes that are not forced on a case by its launch or its skeletons.
ir::ShapeSet avoidable(ir::ShapeSet avoid, const ir::Launch& launch, std::span<const ir::Function> skeletons = {}) {
  ir::ShapeSet forced;
  forced.insert_if(launch.lanes_per_group() % ir::wave_lanes != 0, Shape::PartialWave);
  forced.insert_if(skeletons.size() > 1, Shape::Call);
  for (const ir::Function& skeleton : avoid.empty() ? skeletons.first(0) : skeletons)
    forced.insert(ir::graph_shapes(skeleton));
  ir::ShapeSet rest;
  for (Shape shape : avoid.list())
    rest.insert_if(!forced.contains(shape), shape);
  return rest;
}

bool has_any(const ir::Case& subject, ir::ShapeSet shapes) {
  return !shapes.empty() && ir::shapes_of(subject).intersects(shapes);
}

/// The fallback case, in which each lane returns its place in its group. It has no shape but those that its launch and
/// its yield bring.
ir::Case trivial_case(const ir::Launch& launch, bool yields) {
  ir::Function main{.name = "main", .result_types = {ir::Type::I32}};
  BlockId last = main.blocks.add({});
  const ir::ValueId id = ir::append(main, last, ir::Op::LaneId, ir::Type::I32);
  if (yields) {
    last = main.blocks.add({});
    main.blocks[ir::entry_block].terminator = ir::Terminator::yield(id, {last});
  }
  main.blocks[last].terminator = ir::Terminator::ret({id});
  return {.program = {.functions = {std::move(main)}}, .launch = launch};
}

/// A case that holds the skeletons and runs none of them.
ir::Case flesh_out_idle(std::span<const ir::Function> skeletons, const ir::Launch& launch, const Swarm& swarm,
                        Choices& choices) {
  constexpr BlockId idle{1};
  constexpr BlockId done{2};
  std::vector<ir::Function> all(1);
  add_block(all[0], {idle, done});
  all[0].blocks.add({});
  add_block(all[0]);
  if (std::ranges::any_of(skeletons[0].blocks, [](const ir::Block& block) { return block.merge.has_value(); }))
    all[0].blocks[ir::entry_block].merge = done;
  all.insert(all.end(), skeletons.begin(), skeletons.end());
  auto subject = assemble(all, launch, swarm, choices, idle);
  RAVEL_ASSERT(subject.has_value());
  return *std::move(subject);
}

Generated generate_apart(Choices& choices, const GeneratorOptions& options) {
  const ir::Launch launch = draw_launch(choices, options);
  const ir::ShapeSet avoid = avoidable(options.avoid, launch);
  uint32_t retries = 0;
  for (uint32_t round = 0; round < max_rounds; ++round, ++retries) {
    Swarm swarm = draw_swarm(choices, options);
    // A small case is less likely to have a shape, or to run too long.
    for (uint32_t i = 8; i < round; ++i)
      swarm.blocks = std::max(swarm.functions, swarm.blocks * 3 / 4);
    const auto skeletons = draw_skeletons(swarm, wants_yield(options), choices);
    if (!skeletons)
      continue;
    // A new graph is worth more than one whose cycles never repeat, so the highest caution is kept for graphs that are
    // too large to finish otherwise.
    const uint32_t most_caution = swarm.blocks > 500 ? max_caution : 1;
    auto subject = assemble_with_repair(*skeletons, launch, swarm, most_caution, choices, retries);
    if (subject && !has_any(*subject, avoid))
      return {*std::move(subject), swarm.family, retries};
  }
  return {trivial_case(launch, wants_yield(options)), Family::Structured, retries, true};
}

} // namespace

Generated generate(Choices& choices, const GeneratorOptions& options) {
  const InteractionPlan plan = plan_interactions(choices, options);
  Generated generated = generate_apart(choices, plan.options);
  add_interactions(generated.subject, plan, options, choices);
  return generated;
}

ir::Case generate_case(Choices& choices, const GeneratorOptions& options) { return generate(choices, options).subject; }

ir::Case flesh_out(std::span<const ir::Function> skeletons, Choices& choices, const GeneratorOptions& options) {
  RAVEL_ASSERT(!skeletons.empty());
  const ir::Launch launch = draw_launch(choices, options);
  const ir::ShapeSet avoid = avoidable(options.avoid, launch, skeletons);
  GeneratorOptions fixed = options;
  fixed.limits.recursion = false;
  fixed.limits.prefer_yields = false;
  fixed.blocks = 0;
  for (const ir::Function& skeleton : skeletons)
    *fixed.blocks += static_cast<uint32_t>(skeleton.blocks.size());

  for (uint32_t round = 1;; ++round) {
    const Swarm swarm = draw_swarm(choices, fixed);
    uint32_t retries = 0;
    std::optional<ir::Case> subject;
    if (can_return(skeletons[0]))
      subject = assemble_with_repair(skeletons, launch, swarm, max_caution, choices, retries);
    if (!subject)
      return flesh_out_idle(skeletons, launch, swarm, choices);
    // Some graphs force a shape on their values, as an irreducible one forces phis, so the tries are few.
    if (round == 8 || !has_any(*subject, avoid))
      return *std::move(subject);
  }
}

} // namespace ravel::fuzzers
