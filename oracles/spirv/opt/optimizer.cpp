#include "oracles/spirv/opt/optimizer.h"

#include "oracles/activity.h"
#include "oracles/first_wrong_pass.h"
#include "oracles/spirv/evaluator/extent.h"
#include "oracles/spirv/opt/passes.h"
#include "oracles/spirv/tools/stages.h"
#include "support/features.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using namespace oracles;
using Flags = std::vector<std::string>;

/// Blames the pass of a preset after which the module is wrong. Each try runs the passes so far in one optimizer, as
/// the preset does, since a pass may trip over an analysis that an earlier one left behind.
Outcome blame_pass(const Toolchain& toolchain, std::span<const std::string> flags, const std::string& module,
                   const std::string& environment, const Judge& judge, const Outcome& failure) {
  PassSeries series{.judge = [&](size_t count) {
    const auto output = toolchain.optimize(module, flags.first(count), environment);
    const Activity own_work(Owner::Ravel, "evaluate");
    return output ? judge(*make_module_artifact(*output)) : output.error();
  }};
  for (const std::string& flag : flags)
    series.passes.push_back(pass_name(flag));
  auto [count, found] = first_wrong_pass(series, failure);
  if (flags.size() > 1)
    found.detail += "\nThe passes up to here: " + join(flags.first(count), " ");
  return std::move(found);
}

/// Notes, for each opcode, whether a pass left more or fewer of it in the functions, and about how many.
void note_pass(std::string_view flag, std::string_view before, std::string_view after) {
  if (!wants_features())
    return;
  std::map<spv::Op, int> change;
  for (const auto& [bytes, sign] : {std::pair(before, -1), {after, 1}})
    if (const auto module = Module::read(bytes))
      for (const Function& function : module->functions())
        for (const Block& block : function.blocks)
          for (const Instruction& instruction : block.instructions)
            change[instruction.opcode] += sign;
  for (const auto& [opcode, count] : change)
    if (count != 0)
      note_feature(flag, opcode, std::clamp(count, -2, 2));
}

/// The flags of the single passes. These are the given flags themselves, unless they are one preset.
Flags passes_in(const Toolchain& toolchain, const Flags& flags) {
  return is_preset(flags[0]) ? toolchain.passes_of(flags[0]).value_or(flags) : flags;
}

/// The flags of each run of the optimizer for an item. A preset is cut up round a pass whose input is to be edited.
std::vector<Flags> runs_of(const Toolchain& toolchain, const std::string& item, std::span<const PassEdit> edits) {
  const auto is_edited = [&](const std::string& flag) {
    return std::ranges::count(edits, pass_name(flag), &PassEdit::pass) != 0;
  };
  const Flags whole{pass_flag(item)};
  const Flags flags = edits.empty() ? whole : passes_in(toolchain, whole);
  if (std::ranges::none_of(flags, is_edited))
    return {whole};
  std::vector<Flags> runs;
  for (const std::string& flag : flags) {
    if (runs.empty() || is_edited(flag) || is_edited(runs.back().back()))
      runs.emplace_back();
    runs.back().push_back(flag);
  }
  return runs;
}

Stage pass_stage(const Optimizer& optimizer, std::string name, const Flags& flags) {
  Stage stage = optimizer.stage(std::move(name), [optimizer, flags](ArtifactPtr module) -> OrOutcome<ArtifactPtr> {
    RAVEL_LET(output, optimizer.toolchain.optimize(module->bytes(), flags, optimizer.environment));
    note_pass(flags[0], module->bytes(), output);
    return make_module_artifact(std::move(output));
  });
  stage.narrow = [optimizer, flags, judge = both(stage.verify, stage.evaluate)](ArtifactPtr module,
                                                                                const Outcome& failure) {
    return blame_pass(optimizer.toolchain, passes_in(optimizer.toolchain, flags), module->bytes(),
                      optimizer.environment, judge, failure);
  };
  return stage;
}

} // namespace

Stage Optimizer::stage(std::string name, decltype(Stage::transform) transform) const {
  return {std::move(name), Owner::Target, std::move(transform),
          [optimizer = *this](const Artifact& module) {
            return validate_output(module, optimizer.toolchain, optimizer.environment);
          },
          evaluate};
}

std::vector<Stage> Optimizer::stages(const std::string& item, std::span<const PassEdit> edits) const {
  std::vector<Stage> made;
  for (const Flags& flags : runs_of(toolchain, item, edits))
    made.push_back(pass_stage(*this, pass_name(flags.size() == 1 ? flags[0] : item), flags));
  return made;
}

Judge both(Judge first, Judge second) {
  return [first = std::move(first), second = std::move(second)](const Artifact& module) {
    const Outcome outcome = first(module);
    return outcome.passed() ? second(module) : outcome;
  };
}

Judge with_inlining_limit(Judge verify) {
  return both(std::move(verify), [](const Artifact& artifact) {
    const auto module = read_module(artifact);
    if (module && measure_extent(*module).instructions > max_inlined_instructions)
      return skipped("the module is too large once its calls are inlined");
    return pass();
  });
}

} // namespace ravel::spirv
