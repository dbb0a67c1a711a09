#include "oracles/spirv/tools/stages.h"

#include "oracles/stages/case_stages.h"
#include "pipeline/spirv/validator/validate.h"

namespace ravel::spirv {
namespace {

using oracles::Artifact;
using oracles::ArtifactPtr;
using oracles::Kind;
using oracles::OrOutcome;
using oracles::Outcome;

Outcome validate_in_tree(const Artifact& artifact) {
  const auto module = read_module(artifact);
  if (!module)
    return module.error();
  const std::optional<Breach> breach = validate(*module);
  if (!breach)
    return oracles::pass();
  if (breach->open)
    return oracles::undecided(fmt::format("the specification leaves the rule {} open", name(breach->rule)),
                              to_string(*breach));
  Outcome outcome = oracles::fail(Kind::InvalidOutput, to_string(*breach));
  outcome.facts.rule = name(breach->rule);
  return outcome;
}

/// Where the validators differ on control flow, that is for the oracle `spirv-val` to report. Any other complaint is
/// the emitter's fault.
Outcome validate_emitted(const Artifact& artifact, const Toolchain& toolchain) {
  if (Outcome own = validate_in_tree(artifact); !own.passed())
    return own;
  const std::string bytes = artifact.bytes();
  const std::string environment = vulkan_environment(bytes);
  const auto complaint = toolchain.validate(bytes, environment);
  if (complaint && !*complaint)
    return oracles::pass();
  // The user's own build may be the one at fault.
  const auto confirmed = toolchain.linked() ? complaint : Toolchain().validate(bytes, environment);
  if (confirmed && *confirmed && !(*confirmed)->control_flow)
    return oracles::fail(Kind::InvalidOutput, (*confirmed)->message, (*confirmed)->detail);
  return oracles::undecided("spirv-val does not accept a module that the in-tree validator does",
                            complaint ? (*complaint)->detail : complaint.error().message);
}

/// Whether the lanes of a case still meet where they must in SPIR-V. A case is checked by the rule of reconvergence
/// that it names, but a shader has only what its declarations promise.
bool meets_by_merges(const ir::Case& subject) {
  if (subject.program.reconvergence == ir::Reconvergence::Maximal || !lanes_meet(subject.program))
    return true;
  ir::Case declared = subject;
  declared.program.reconvergence = ir::Reconvergence::Merges;
  return ir::run(declared, {.step_budget = oracles::lowered_step_budget}).has_value();
}

/// spirv-val rejects some valid declarations, and no maintainer would take a report about such a module. So that case
/// gets the structurizer's declarations instead.
oracles::Stage undisputed(oracles::Stage emission, const oracles::Input& input) {
  emission.transform = [emit = emission.transform, &input](ArtifactPtr subject) -> OrOutcome<ArtifactPtr> {
    RAVEL_LET(module, emit(oracles::make_artifact(oracles::as_case(*subject))));
    const std::string bytes = module->bytes();
    const auto complaint = Toolchain().validate(bytes, universal_environment(bytes));
    if (!complaint || !*complaint || !(*complaint)->control_flow)
      return std::move(module);
    RAVEL_LET(structured, oracles::structured_stage(input).transform(std::move(subject)));
    return emit(std::move(structured));
  };
  return emission;
}

} // namespace

std::vector<oracles::SettingSpec> emit_settings() {
  std::vector<oracles::SettingSpec> specs{
      {.name = "spirv",
       .help = "the version of the module",
       .values = {"1.3", "1.0", "1.4", "1.5", "1.6"},
       .fallback = "1.3"},
      {.name = "values",
       .help = "block parameters become phis, the variables of a front end, or a variable for each phi",
       .values = {"phis", "variables", "demoted"},
       .fallback = "phis",
       .weights = {4, 5, 1}},
      {.name = "order",
       .help = "blocks stand construct by construct, or as in the case",
       .values = {"structured", "case"},
       .fallback = "structured"},
      {.name = "hints",
       .help = "declarations ask for nothing, to be unrolled and flattened, or to be kept",
       .values = {"none", "flatten", "keep"},
       .fallback = "none"},
  };
  return only_for_cases(std::move(specs), {"spirv", "values", "order", "hints"});
}

EmitOptions emit_options(const oracles::Settings& settings) {
  const std::string& hints = settings.at("hints");
  return {.minor_version = static_cast<uint32_t>(settings.at("spirv").back() - '0'),
          .variables = settings.at("values") != "phis",
          .demoted = settings.at("values") == "demoted",
          .case_order = settings.at("order") == "case",
          .hints = hints == "none"      ? Hints::None
                   : hints == "flatten" ? Hints::Flatten
                                        : Hints::Keep};
}

ir::Limits limits_for(const oracles::Settings& settings, bool reconverges, ir::Limits limits) {
  if (emit_options(settings).minor_version < 3)
    limits.features = limits.features.without(subgroup_features);
  if (!reconverges)
    limits.features = limits.features.without({ir::Feature::Reconvergence});
  return oracles::with_chosen_lanes(limits, settings);
}

oracles::SettingSpec input_setting() {
  return {.name = "input",
          .help = "a campaign generates any graph and structures it, or generates declarations too",
          .values = {"structurizer", "declared"},
          .fallback = "structurizer",
          .only_for_cases = true};
}

oracles::Source input_source(const oracles::Settings& settings) {
  return settings.at("input") == "declared" ? oracles::Source::Declared : oracles::Source::Graph;
}

oracles::Stage emit_stage(const EmitOptions& options) {
  return {.name = "spirv", .transform = [options](ArtifactPtr artifact) -> OrOutcome<ArtifactPtr> {
            if (!meets_by_merges(oracles::as_case(*artifact)))
              return std::unexpected(
                  oracles::skipped("SPIR-V does not promise that the lanes are together where they meet"));
            const auto words = emit(oracles::as_case(*artifact), options);
            if (!words)
              return std::unexpected(oracles::skipped(words.error().message));
            return make_module_artifact(*words);
          }};
}

std::vector<oracles::Stage> stages_to_module(const oracles::Input& input, const EmitOptions& options,
                                             const Toolchain& toolchain, resume::Storage frame) {
  std::vector<oracles::Stage> stages;
  const bool maximal = input.subject.program.reconvergence == ir::Reconvergence::Maximal;
  if (validate(input.subject.program,
               {.distinct_targets = options.minor_version >= 6 || maximal, .maximal_reconvergence = maximal})) {
    if (!options.barriers)
      stages.push_back(oracles::resume_stage(input, frame));
    stages.push_back(oracles::structured_stage(input));
    stages.push_back(emit_stage(options));
  } else {
    stages.push_back(undisputed(emit_stage(options), input));
  }
  oracles::Stage& last = stages.back();
  last.verify = [&toolchain](const Artifact& artifact) { return validate_emitted(artifact, toolchain); };
  last.evaluate = [&input](const Artifact& artifact) { return evaluate_module(artifact, input); };
  return stages;
}

Outcome validate_output(const Artifact& artifact, const Toolchain& toolchain, const std::string& environment) {
  Outcome own = validate_in_tree(artifact);
  const auto complaint = toolchain.validate(artifact.bytes(), environment);
  if (!complaint)
    return own.failed() ? own : oracles::undecided("spirv-val did not finish", complaint.error().detail);
  // The in-tree message is the same on every release, and names one rule where spirv-val has several wordings.
  if (own.failed()) {
    own.detail = *complaint ? "spirv-val: " + (*complaint)->detail : "spirv-val accepts this module.";
    return own;
  }
  if (!*complaint)
    return own;
  if ((*complaint)->control_flow)
    return oracles::undecided("only spirv-val rejects the output's control flow", (*complaint)->detail);
  return oracles::fail(Kind::InvalidOutput, (*complaint)->message, (*complaint)->detail);
}

Outcome evaluate_module(const Artifact& artifact, const oracles::Input& input, const BlockWatcher& watcher) {
  const auto module = read_module(artifact);
  return module ? judge_traces(*module, input, watcher) : module.error();
}

Outcome evaluate_for_driver(const Artifact& artifact, const oracles::Input& input) {
  const auto module = read_module(artifact);
  return module ? judge_traces_for_driver(*module, input) : module.error();
}

oracles::Stage file_stage(const oracles::Input& input, const Toolchain& toolchain) {
  return {.name = "spirv", .transform = [&input, &toolchain](const ArtifactPtr&) -> OrOutcome<ArtifactPtr> {
            auto bytes = module_of_file(input, toolchain);
            if (!bytes)
              return std::unexpected(oracles::undecided("the file is no SPIR-V module", bytes.error().message));
            return make_module_artifact(*std::move(bytes));
          }};
}

OrOutcome<ArtifactPtr> transform(std::span<const oracles::Stage> stages, const oracles::Input& input) {
  OrOutcome<ArtifactPtr> artifact = input.artifact();
  for (const oracles::Stage& stage : stages)
    if (artifact)
      artifact = stage.transform(*std::move(artifact));
  return artifact;
}

} // namespace ravel::spirv
