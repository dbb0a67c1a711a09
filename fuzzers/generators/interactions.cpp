#include "fuzzers/generators/interactions.h"

#include "fuzzers/generators/inputs.h"
#include "fuzzers/generators/meeting_places.h"
#include "fuzzers/generators/rounds.h"
#include "fuzzers/generators/shared_moves.h"
#include "fuzzers/generators/wave_moves.h"
#include "ir/inline.h"
#include "ir/ssa.h"
#include "pipeline/spirv/validator/validate.h"
#include "pipeline/structurizer/structurize.h"

#include <functional>

namespace ravel::fuzzers {
namespace {

using ir::Feature;

constexpr ir::Features meeting{Feature::ExactWaves, Feature::Shared};
/// Each addition runs the whole launch again, and a larger graph has no more places where its lanes are together.
constexpr uint32_t most_drawn_blocks = 48;
/// Code is added only to blocks that a lane runs at most this often, or it would fill the trace.
constexpr uint32_t most_visits = 24;

ir::Features draw_features(ir::Features offered, bool may_meet, Choices& choices) {
  ir::Features drawn;
  drawn.insert_if(may_meet && choices.percent(65), Feature::ExactWaves);
  drawn.insert_if(may_meet && (choices.percent(45) || !offered.contains(Feature::Waves)), Feature::Shared);
  drawn.insert_if(!drawn.contains(Feature::Shared) || drawn.contains(Feature::ExactWaves) || choices.one_in(3),
                  Feature::Waves);
  drawn.insert_if(drawn.contains(Feature::ExactWaves) && offered.contains(Feature::ExactWaves) && choices.percent(70),
                  Feature::Reconvergence);
  drawn.insert_if(choices.percent(70), Feature::Atomics);
  drawn.insert_if(offered.contains(Feature::I64) && choices.percent(25), Feature::WideAtomics);
  return drawn.without(ir::all_features.without(offered));
}

uint32_t draw_group_lanes(const InteractionPlan& plan, uint32_t wave_size, Choices& choices) {
  const uint32_t most_waves = wave_size >= 64 ? 2 : wave_size >= 32 ? 3 : 5;
  // Barriers do nothing within one wave, so a case with shared memory mostly has several.
  const uint32_t lanes =
      wave_size *
      (choices.percent(plan.features.contains(Feature::Shared) ? 85 : 30) ? choices.between(2, most_waves) : 1);
  return plan.options.limits.subgroups || choices.percent(70) ? lanes : lanes - choices.between(1, wave_size - 1);
}

/// The structurizer's poison becomes zero, so that any value may be shown.
void replace_poison(ir::Function& function) {
  for (ir::Block& block : function.blocks)
    std::erase_if(block.instructions,
                  [](const ir::Instruction& instruction) { return instruction.op == ir::Op::Poison; });
  rebuild_ssa(function, ir::Unassigned::Zero);
}

/// Replaces each waterfall idiom by a plain shuffle. A waterfall has shapes that show only once it is emitted, so they
/// could not be avoided.
void drop_waterfalls(ir::Function& function) {
  for (ir::Block& block : function.blocks)
    for (ir::Instruction& instruction : block.instructions)
      if (instruction.op == ir::Op::WaveEcho && has_loop(static_cast<ir::Idiom>(instruction.immediate)))
        instruction.immediate = std::to_underlying(ir::Idiom::OwnShuffle);
}

class Decorator {
public:
  Decorator(ir::Case subject, const InteractionPlan& plan, Choices& choices)
      : subject_(std::move(subject)), plan_(plan), choices_(choices),
        avoid_(plan.options.avoid.empty() ? ir::ShapeSet() : plan.options.avoid.without(shapes_of(subject_))) {}

  std::optional<ir::Case> run() && {
    subject_.launch.wave_size = plan_.wave_size;
    if ((plan_.features.intersects(meeting) && !choose_rule()) || !attempt([](ir::Case&) {}))
      return std::nullopt;
    if (has(Feature::Shared) || (has(Feature::ExactWaves) && choices_.one_in(2)))
      add_rounds();
    if (choices_.percent(20) && plan_.second_group)
      attempt(add_group);
    if (has(Feature::Waves))
      add_echoes();
    for (uint32_t n = has(Feature::ExactWaves) ? choices_.between(2, 7) : 0; n > 0; --n)
      add_exact();
    for (uint32_t n = shared_ ? choices_.between(1, 4) : 0; n > 0; --n)
      add_at(Company::Open, [&](Insertion& at, const ir::Block&) { shared_->touch(at); });
    for (uint32_t n = shared_ ? choices_.between(0, 3) : 0; n > 0; --n)
      add_at(Company::Group, [&](Insertion& at, const ir::Block&) { shared_->exchange(at); });
    if (!features_of(subject_.program).intersects(ir::interactions))
      return std::nullopt;
    for (ir::Function& function : subject_.program.functions)
      if (is_declared() && spirv::validate(function))
        reorder_blocks(function, spirv::structured_order(function));
    if (plan_.options.avoid.intersects({ir::Shape::Loop, ir::Shape::ReadAfterDivergentLoop}))
      std::ranges::for_each(subject_.program.functions, drop_waterfalls);
    renumber_values(subject_.program);
    return std::move(subject_);
  }

private:
  bool has(Feature feature) const { return plan_.features.contains(feature); }
  bool is_declared() const {
    return has_declarations(subject_.program) || subject_.program.reconvergence != ir::Reconvergence::PostDominators;
  }

  /// Chooses the rule of reconvergence. In a shader, declarations say which lanes meet. Structurizing changes that, so
  /// it has to be done before any interaction is added.
  bool choose_rule() {
    ir::Program& program = subject_.program;
    const bool maximal = has(Feature::Reconvergence);
    if (!maximal && !plan_.options.limits.subgroups)
      return true;
    if (spirv::validate(program, {.distinct_targets = true, .maximal_reconvergence = maximal})) {
      auto structured = structurizer::structurize(std::move(program));
      if (!structured)
        return false;
      program = *std::move(structured);
      std::ranges::for_each(program.functions, replace_poison);
    }
    program.reconvergence = maximal ? ir::Reconvergence::Maximal : ir::Reconvergence::Merges;
    return true;
  }

  /// Makes an edit, and keeps it if the case is still valid. Returns whether it was kept.
  bool attempt(const std::function<void(ir::Case&)>& edit) {
    ir::Case edited = subject_;
    edit(edited);
    if (!avoid_.empty() && shapes_of(edited).intersects(avoid_))
      return false;
    auto places = find_meeting_places(edited, std::min(ir::max_steps, 4 * step_budget(edited.program)));
    if (!places)
      return false;
    subject_ = std::move(edited);
    places_ = *std::move(places);
    return true;
  }

  /// Adds a second group, whose lanes have the first group's rows of inputs in the opposite order.
  static void add_group(ir::Case& subject) {
    const ir::Inputs first = subject.inputs;
    for (uint32_t lane = subject.launch.lanes(); lane-- > 0;)
      std::ranges::copy(first.row(lane), std::back_inserter(subject.inputs.per_lane));
    subject.launch.group_count[0] *= 2;
  }

  void add_rounds() {
    for (uint32_t count = choices_.between(1, 3); count > 0; count = count > 1 ? 1 : 0)
      if (attempt([&](ir::Case& edited) { add_rounds(edited, count); }))
        return;
    shared_.reset();
  }

  void add_rounds(ir::Case& edited, uint32_t count) {
    const Rounds rounds = run_in_rounds(edited, count, is_declared());
    if (has(Feature::Shared)) {
      shared_.emplace(edited, plan_.features, choices_);
      ir::Function& main = edited.program.functions[ir::entry_function];
      Insertion start(main, rounds.first, 0, choices_);
      shared_->set_up(start);
      Insertion end(main, rounds.last, 0, choices_);
      shared_->show(end);
    }
    if (!is_declared() && choices_.percent(70)) {
      inline_call(edited.program, ir::entry_function, rounds.call, 0);
      remove_unreachable_functions(edited.program);
    }
  }

  void add_echoes() {
    const uint32_t count =
        choices_.between(plan_.features.intersects(meeting) ? 0 : 2, plan_.features.intersects(meeting) ? 3 : 8);
    attempt([&](ir::Case& edited) {
      for (uint32_t added = 0, tries = 0; added < count && tries < 4 * count; ++tries) {
        const MeetingPlace place = choices_.pick(places_);
        added += add_echo(edited.program.functions[place.function], place.block, choices_) ? 1 : 0;
      }
    });
  }

  void add_exact() {
    const ir::Reconvergence rule = subject_.program.reconvergence;
    const Company least = rule == ir::Reconvergence::Maximal  ? Company::Some
                          : rule == ir::Reconvergence::Merges ? Company::Group
                                                              : Company::Wave;
    add_at(least, [&](Insertion& at, const ir::Block& block) {
      if (!block.continue_target && choices_.one_in(5))
        at.add_parting_loop(is_declared());
      for (uint32_t n = choices_.between(1, 2); n > 0; --n)
        add_exact_op(at, plan_.wave_size, plan_.options.limits.features.contains(Feature::I64), choices_);
    });
  }

  /// Adds code to a block whose `Company` is at least `least`. It prefers blocks that lanes reach after they have
  /// parted.
  void add_at(Company least, const std::function<void(Insertion&, const ir::Block&)>& add) {
    std::vector<uint32_t> weights;
    weights.reserve(places_.size());
    for (const MeetingPlace& place : places_)
      weights.push_back(place.company < least || place.visits > most_visits
                            ? 0
                            : (place.after_parting ? 6 : 1) * (place.visits > 1 ? 2 : 1) *
                                  (place.company == Company::Some ? 2 : 1));
    if (std::ranges::max(weights) == 0)
      return;
    const MeetingPlace place = places_[choices_.weighted(weights)];
    attempt([&](ir::Case& edited) {
      ir::Function& function = edited.program.functions[place.function];
      const ir::Block& block = subject_.program.functions[place.function].blocks[place.block];
      Insertion at(function, place.block, choices_.below(block.instructions.size() + 1), choices_);
      add(at, block);
    });
  }

  ir::Case subject_;
  const InteractionPlan& plan_;
  Choices& choices_;
  ir::ShapeSet avoid_;
  std::vector<MeetingPlace> places_;
  std::optional<SharedMoves> shared_;
};

} // namespace

InteractionPlan plan_interactions(Choices& choices, const GeneratorOptions& options) {
  const ir::Limits& limits = options.limits;
  InteractionPlan plan{.options = options};
  if (!limits.features.intersects({Feature::Waves, Feature::Shared}) || limits.interaction_percent == 0 ||
      !choices.percent(limits.interaction_percent))
    return plan;
  const bool may_meet =
      !limits.prefer_yields && !limits.uniform_yields && options.blocks.value_or(0) < ir::max_meeting_blocks / 4;
  plan.features = draw_features(limits.features, may_meet, choices);
  const uint32_t wave_size =
      limits.wave_size != 0 ? limits.wave_size : choices.pick(std::array{4U, 8U, 8U, 32U, 32U, 64U});
  const uint32_t lanes = std::min({options.lanes.value_or(draw_group_lanes(plan, wave_size, choices)), limits.lanes,
                                   limits.group_lanes, limits.group_size[0]});
  if (lanes < SharedMoves::least_lanes)
    plan.features = plan.features.without({Feature::Shared});
  if (!plan.features.contains(Feature::Waves) || (limits.subgroups && lanes % wave_size != 0))
    plan.features = plan.features.without({Feature::Waves, Feature::ExactWaves, Feature::Reconvergence});
  if (!plan.features.intersects({Feature::Waves, Feature::Shared}))
    return {.options = options};

  plan.wave_size = plan.features.contains(Feature::Waves) ? wave_size : 0;
  plan.second_group = !options.lanes && lanes <= 64;
  plan.options.lanes = lanes;
  plan.options.most_drawn_blocks = std::min(options.most_drawn_blocks, most_drawn_blocks);
  plan.options.limits.yields &= !plan.features.intersects(meeting);
  if (limits.subgroups)
    plan.options.limits.group_size = {limits.group_size[0], 1, 1};
  return plan;
}

void add_interactions(ir::Case& subject, const InteractionPlan& plan, const GeneratorOptions& options,
                      Choices& choices) {
  if (plan.features.empty())
    return;
  std::optional<ir::Case> decorated = Decorator(subject, plan, choices).run();
  if (decorated && !exceeded_limit(*decorated, options.limits))
    subject = *std::move(decorated);
}

} // namespace ravel::fuzzers
