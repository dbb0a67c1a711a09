#include "oracles/stages/case_stages.h"

#include "pipeline/resume/lower.h"
#include "pipeline/spirv/validator/validate.h"
#include "pipeline/structurizer/structurize.h"

namespace ravel::oracles {
namespace {

/// What a stage promises of its output beyond being a verified case.
using Promise = Outcome (*)(const ir::Program&);

Outcome has_no_yield(const ir::Program& program) {
  for (const ir::Function& function : program.functions)
    for (const ir::Block& block : function.blocks)
      if (block.terminator.kind == ir::TerminatorKind::Yield)
        return fail(Kind::InvalidOutput, fmt::format("a yield is left in @{}", function.name));
  return pass();
}

Outcome is_structured(const ir::Program& program) {
  const auto breach = spirv::validate(program, {.maximal_reconvergence = true});
  return breach ? fail(Kind::InvalidOutput, spirv::to_string(*breach)) : pass();
}

Stage case_stage(std::string name, const Input& input, Owner owner,
                 const std::function<Result<ir::Program>(ir::Program)>& transform, Promise promise) {
  return {
      .name = std::move(name),
      .owner = owner,
      .transform = [transform](ArtifactPtr artifact) -> OrOutcome<ArtifactPtr> {
        ir::Case subject = as_case(*artifact);
        auto program = transform(std::move(subject.program));
        if (!program)
          return std::unexpected(skipped(std::move(program.error().message)));
        if (ir::block_count(*program) > ir::max_blocks)
          return std::unexpected(skipped("the lowered program has more blocks than a case may"));
        subject.program = *std::move(program);
        return make_artifact(std::move(subject));
      },
      .verify =
          [promise](const Artifact& artifact) {
            const ir::Case& subject = as_case(artifact);
            if (const auto verified = ir::verify(subject); !verified)
              return fail(Kind::InvalidOutput, ir::to_string(subject.program, verified.error()));
            return promise(subject.program);
          },
      .evaluate = [&input](const Artifact& artifact) { return evaluate_case(as_case(artifact), input); },
  };
}

} // namespace

Kind kind_of(ir::Stop::Reason reason) {
  if (reason == ir::Stop::Reason::Poison)
    return Kind::Poison;
  return reason == ir::Stop::Reason::Steps         ? Kind::Hang
         : reason == ir::Stop::Reason::TraceLength ? Kind::WrongResult
                                                   : Kind::Fault;
}

Stage resume_stage(const Input& input, resume::Storage storage, Owner owner) {
  const auto lower = [storage](ir::Program program) { return resume::lower(std::move(program), storage); };
  return case_stage("resume", input, owner, lower, has_no_yield);
}

SettingSpec frame_setting() {
  return {.name = "frame",
          .help = "where the lowering of yields keeps what lives across one",
          .values = {"values", "memory"},
          .fallback = "values",
          .weights = {2, 1},
          .only_for_cases = true};
}

resume::Storage chosen_storage(const Settings& settings) {
  return settings.at("frame") == "memory" ? resume::Storage::Memory : resume::Storage::Values;
}

ir::Limits with_lowered_yields(ir::Limits limits, const Settings& settings) {
  limits.recursive_yields = false;
  limits.cheap_yields = chosen_storage(settings) == resume::Storage::Memory;
  return limits;
}

SettingSpec lanes_setting() {
  return {.name = "lanes",
          .help = "whether a campaign's cases have wave operations, barriers and atomics",
          .values = {"apart", "interact"},
          .fallback = "apart",
          .weights = {3, 1},
          .only_for_cases = true};
}

bool draw_interacting(Choices& choices, Settings& settings) {
  if (const SettingSpec spec = lanes_setting(); !settings.contains(spec.name))
    settings[spec.name] = spec.values[choices.weighted(spec.weights)];
  return settings["lanes"] == "interact";
}

ir::Limits with_chosen_lanes(ir::Limits limits, const Settings& settings) {
  limits.interaction_percent = settings.at("lanes") == "interact" ? 100 : 0;
  return limits;
}

Stage structured_stage(const Input& input, Owner owner) {
  const auto structurize = [](ir::Program program) -> Result<ir::Program> {
    if (program.reconvergence == ir::Reconvergence::Maximal)
      return error("maximal reconvergence needs the case's own declarations to be valid");
    if (lanes_meet(program))
      program.reconvergence = ir::Reconvergence::Merges;
    return structurizer::structurize(std::move(program));
  };
  return case_stage("structured", input, owner, structurize, is_structured);
}

Outcome evaluate_case(const ir::Case& lowered, const Input& input) {
  const auto finished = ir::run(lowered, {.step_budget = lowered_step_budget});
  if (finished)
    return compare_traces(input.reference.traces, finished->traces);
  const ir::Stop& stop = finished.error();
  Outcome outcome = fail(kind_of(stop.reason), ir::to_string(lowered.program, ir::to_violation(stop)));
  outcome.lane = stop.lane;
  return outcome;
}

} // namespace ravel::oracles
