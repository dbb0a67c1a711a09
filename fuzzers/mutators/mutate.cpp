#include "fuzzers/mutators/mutate.h"

#include "fuzzers/generators/inputs.h"
#include "fuzzers/mutators/edits.h"
#include "ir/edit.h"
#include "ir/interpreter.h"
#include "pipeline/spirv/validator/validate.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

struct Mutation {
  Edit* edit;
  uint32_t weight;
};
constexpr auto mutations = std::to_array<Mutation>({{retarget_edge, 10},
                                                    {add_edge, 8},
                                                    {remove_edge, 3},
                                                    {split_edge, 4},
                                                    {make_irreducible, 6},
                                                    {insert_yield, 2},
                                                    {outline_region, 3},
                                                    {inline_call, 5},
                                                    {copy_argument, 4},
                                                    {pack_parameters, 2},
                                                    {change_instruction, 6},
                                                    {remove_instruction, 3},
                                                    {change_inputs, 4},
                                                    {change_launch, 3},
                                                    {add_wave_op, 3}});
constexpr auto mutation_weights = [] {
  std::array<uint32_t, mutations.size()> weights{};
  std::ranges::transform(mutations, weights.begin(), &Mutation::weight);
  return weights;
}();

constexpr uint32_t max_tries = 40;

/// Gives each lane that does not finish the row of one that does. Fails unless a quarter of the lanes finish as they
/// are, since copies add no paths.
bool repair_inputs(ir::Case& subject, uint64_t budget) {
  if (lanes_interact(subject.program))
    return ir::run(subject, {.step_budget = budget}).has_value();
  const uint32_t lanes = subject.launch.lanes();
  const auto finishes = [&](uint32_t lane) { return ir::run_lane(subject, lane, {.step_budget = budget}).has_value(); };
  std::vector<uint32_t> sound;
  std::vector<uint32_t> stuck;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    (finishes(lane) ? sound : stuck).push_back(lane);
    if (stuck.size() > 3 * sound.size() + std::min(lanes - 1, 6U))
      return false;
  }
  for (size_t i = 0; i < stuck.size(); ++i) {
    const auto row = std::span(subject.inputs.per_lane).subspan(size_t{stuck[i]} * subject.inputs.lane_words);
    std::ranges::copy(subject.inputs.row(sound[i % sound.size()]), row.begin());
    if (!finishes(stuck[i]))
      return false;
  }
  return true;
}

/// Decides whether an edited case may stand as a mutant of its parent.
class Admission {
public:
  Admission(const ir::Case& parent, const GeneratorOptions& options)
      : options_(options), declared_(ir::has_declarations(parent.program) && !spirv::validate(parent.program)) {
    // A user's case may run for longer than a generated one would.
    if (const auto run = ir::run(parent))
      parent_steps_ = std::ranges::max(run->steps);
  }

  /// Returns whether the mutant is admitted. It may reorder the mutant's blocks and replace rows of its inputs.
  bool admits(ir::Case& mutant) const {
    mutant.oracle.reset();
    mutant.expected.clear();
    if (declared_) {
      for (ir::Function& function : mutant.program.functions)
        if (spirv::validate(function))
          ir::reorder_blocks(function, spirv::structured_order(function));
      const bool maximal = mutant.program.reconvergence == ir::Reconvergence::Maximal;
      if (spirv::validate(mutant.program, {.distinct_targets = maximal, .maximal_reconvergence = maximal}))
        return false;
    }
    ir::renumber_values(mutant.program);
    if (mutant.inputs.lane_words > ir::max_input_words || mutant.inputs.uniform.size() > ir::max_input_words ||
        size_t{mutant.program.global_words} * mutant.launch.lanes() > ir::max_global_words ||
        ir::exceeded_limit(mutant, options_.limits))
      return false;
    // An edit knows nothing of what lanes that interact need, such as the absence of yields.
    if (features_of(mutant.program).intersects(ir::interactions) && !ir::verify(mutant))
      return false;
    if (!options_.avoid.empty() && ir::shapes_of(mutant).intersects(options_.avoid))
      return false;
    return repair_inputs(mutant, std::min(ir::max_steps, step_budget(mutant.program) + 2 * parent_steps_));
  }

private:
  const GeneratorOptions& options_;
  bool declared_;
  uint64_t parent_steps_ = 0;
};

} // namespace

ir::Case mutate(const ir::Case& subject, Choices& choices, const GeneratorOptions& options) {
  const Admission admission(subject, options);
  // Each edit is admitted alone, so that one that fails does not take the others with it.
  std::optional<ir::Case> mutant;
  uint32_t wanted = 1 + static_cast<uint32_t>(choices.weighted(std::array{5U, 3U, 1U, 1U}));
  for (uint32_t tries = 0; wanted > 0 && tries < max_tries; ++tries) {
    ir::Case edited = mutant ? *mutant : subject;
    if (mutations[choices.weighted(mutation_weights)].edit(edited, choices) && admission.admits(edited)) {
      mutant = std::move(edited);
      --wanted;
    }
  }
  return mutant ? *std::move(mutant) : generate_case(choices, options);
}

std::optional<ir::Case> trim(const ir::Case& subject, Choices& choices, const GeneratorOptions& options) {
  const Admission admission(subject, options);
  for (uint32_t tries = 0; tries < max_tries; ++tries) {
    ir::Case edited = subject;
    if (!(choices.one_in(2) ? remove_edge : remove_instruction)(edited, choices))
      continue;
    ir::remove_unreachable_functions(edited.program);
    if (admission.admits(edited))
      return edited;
  }
  return std::nullopt;
}

ir::Case crossover(const ir::Case& host, const ir::Case& donor, Choices& choices, const GeneratorOptions& options) {
  const Admission admission(host, options);
  for (uint32_t tries = 0; tries < 4; ++tries) {
    ir::Case child = host;
    splice(child, donor, choices);
    if (admission.admits(child))
      return child;
  }
  return mutate(host, choices, options);
}

} // namespace ravel::fuzzers
