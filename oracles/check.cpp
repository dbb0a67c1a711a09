#include "oracles/check.h"

#include "oracles/activity.h"
#include "oracles/open_meeting.h"
#include "support/launcher.h"
#include "support/process.h"

#include <algorithm>
#include <cctype>
#include <ranges>

namespace ravel::oracles {
namespace {

/// The most bytes of a stage's name that go into the name of a file.
constexpr size_t max_name_bytes = 40;

double seconds_in_blame = 0;

Outcome blamed(Outcome outcome, const std::string& name, Owner owner) {
  if (!outcome.is_fault())
    return outcome;
  if (outcome.blame.empty())
    outcome.blame = name;
  if (owner == Owner::Ravel)
    outcome.verdict = Verdict::Internal;
  return outcome;
}

OrOutcome<ArtifactPtr> transform(const Stage& stage, ArtifactPtr input) {
  const Activity activity(stage.owner, stage.name);
  return stage.transform(std::move(input));
}

Outcome judge(const Stage& stage, const Judge& judgement, const Artifact& output) {
  const Activity activity(Owner::Ravel, stage.name);
  return judgement(output);
}

/// Where a run stopped. `stage` is the position of a stage, or the number of stages if it stopped in the execution.
struct Stopped {
  size_t stage;
  Outcome outcome;
};

std::expected<ArtifactPtr, Stopped> run_stages(std::span<const Stage> stages, const Input& input, bool verify) {
  ArtifactPtr artifact = input.artifact();
  for (size_t n = 0; n < stages.size(); ++n) {
    auto output = transform(stages[n], std::move(artifact));
    if (!output)
      return std::unexpected(Stopped{n, std::move(output).error()});
    artifact = *std::move(output);
    if (verify && stages[n].verify)
      if (Outcome verified = judge(stages[n], stages[n].verify, *artifact); !verified.passed())
        return std::unexpected(Stopped{n, std::move(verified)});
  }
  return artifact;
}

/// Blames one stage, or the pass within it that its `narrow` names.
Outcome blame_stage(const Plan& plan, const Input& input, size_t position, Outcome outcome) {
  const Stage& stage = plan.stages[position];
  if (stage.narrow && outcome.failed() && outcome.blame.empty()) {
    auto before = run_stages(std::span(plan.stages).first(position), input, false);
    const Activity activity(stage.owner, stage.name);
    if (auto narrowed = before ? stage.narrow(*std::move(before), outcome) : std::nullopt)
      outcome = *std::move(narrowed);
    else
      outcome.exact_blame = false;
  }
  outcome = blamed(std::move(outcome), stage.name, stage.owner);
  if (!stage.project.empty() && outcome.blame == stage.name)
    outcome.facts.projects = {stage.project};
  return outcome;
}

/// Notes the suspects of a failure that shows after several of the target's stages. None of them was seen to be right,
/// so any one may be at fault.
Outcome among(Outcome outcome, std::span<const Stage> unproven) {
  std::vector<std::string> suspects;
  std::vector<std::string> projects;
  for (const Stage& stage : unproven) {
    if (stage.owner != Owner::Target)
      continue;
    suspects.push_back(stage.name);
    if (!stage.project.empty() && std::ranges::count(projects, stage.project) == 0)
      projects.push_back(stage.project);
  }
  if (suspects.size() > 1) {
    outcome.exact_blame = false;
    outcome.facts.suspects = std::move(suspects);
    outcome.facts.projects = std::move(projects);
  }
  return outcome;
}

/// The last stage, together with the stages just before it whose output nothing can judge. Any of them may have made
/// the program invalid.
std::span<const Stage> since_last_judged(std::span<const Stage> stages) {
  size_t first = stages.size() - 1;
  while (first > 0 && !stages[first - 1].verify && !stages[first - 1].evaluate)
    --first;
  return stages.subspan(first);
}

/// Finds where the program first went wrong, given where the failure showed.
Outcome find_blame(const Plan& plan, const Input& input, Stopped stopped) {
  // An execution that Ravel owns sets a blame only if it has run another plan, and that run has already found the
  // blame.
  if (stopped.stage == plan.stages.size() && plan.execution.owner == Owner::Ravel && !stopped.outcome.blame.empty())
    return std::move(stopped.outcome);
  // The stages from here on have not been shown to be right.
  size_t first_suspect = 0;
  std::optional<Outcome> doubt;
  // Wrong behaviour counts against the target only if what Ravel gave it is known to be right.
  const auto doubts_own_output = [&](size_t end) {
    return doubt &&
           std::ranges::any_of(std::span(plan.stages).first(end).subspan(first_suspect),
                               [](const Stage& stage) { return stage.owner == Owner::Ravel && stage.evaluate; });
  };
  const auto unproven = [&](const Outcome& failure) {
    return undecided("Ravel's own output could not be evaluated: " + doubt->message, failure.message);
  };
  ArtifactPtr artifact = input.artifact();
  for (size_t n = 0; n < stopped.stage; ++n) {
    const Stage& stage = plan.stages[n];
    if (n + 1 == stopped.stage && !stage.evaluate)
      break;
    auto output = transform(stage, std::move(artifact));
    if (!output)
      return blamed(std::move(output).error(), stage.name, stage.owner);
    artifact = *std::move(output);
    if (!stage.evaluate)
      continue;
    Outcome evaluated = judge(stage, stage.evaluate, *artifact);
    if (leaves_meeting_open(evaluated, stopped.outcome))
      return evaluated;
    if (evaluated.is_fault()) {
      if (stage.owner == Owner::Target && doubts_own_output(n))
        return unproven(evaluated);
      Outcome outcome = blame_stage(plan, input, n, std::move(evaluated));
      outcome.exact_blame &= !doubt;
      return among(std::move(outcome), std::span(plan.stages).first(n + 1).subspan(first_suspect));
    }
    if (evaluated.passed()) {
      first_suspect = n + 1;
      doubt.reset();
    } else if (!doubt) {
      doubt = blamed(std::move(evaluated), stage.name, stage.owner);
    }
  }

  const bool in_execution = stopped.stage == plan.stages.size();
  Outcome outcome = std::move(stopped.outcome);
  const auto suspects = std::span(plan.stages).first(stopped.stage).subspan(first_suspect);
  if (in_execution && doubts_own_output(stopped.stage))
    return unproven(outcome);
  if (!in_execution) {
    outcome = blame_stage(plan, input, stopped.stage, std::move(outcome));
    if (!outcome.failed() || outcome.kind != Kind::InvalidOutput)
      return outcome;
    return among(std::move(outcome), since_last_judged(std::span(plan.stages).first(stopped.stage + 1)));
  }
  if (plan.execution.owner == Owner::Target || plan.stages.empty()) {
    outcome.exact_blame &= !outcome.blame.empty(); // A driver is a whole compiler.
    outcome = blamed(std::move(outcome), plan.execution.name, Owner::Target);
  } else {
    outcome = blame_stage(plan, input, plan.stages.size() - 1, std::move(outcome));
  }
  outcome.exact_blame &= !doubt;
  return among(std::move(outcome), suspects);
}

void apply(const PassEdit& edit, Stage& stage) {
  const auto edited = [](const Edit& change, ArtifactPtr artifact) {
    const Activity activity(Owner::Ravel, "cure");
    ArtifactPtr other = change ? change(*artifact) : nullptr;
    return other ? std::move(other) : std::move(artifact);
  };
  stage.transform = [edit, edited, run = std::move(stage.transform)](ArtifactPtr input) -> OrOutcome<ArtifactPtr> {
    RAVEL_LET(output, run(edited(edit.before, std::move(input))));
    return edited(edit.after, std::move(output));
  };
}

/// A case runs at another wave size than its own if that changes none of its traces.
OrOutcome<Plan> plan_for_wave_size(Oracle& oracle, const Request& request, uint32_t wave_size) {
  const auto resized = std::make_shared<Request>(request);
  ir::Case& subject = resized->input.subject;
  subject.launch.wave_size = wave_size;
  const bool is_alike =
      ir::verify(subject) && ir::run(subject).value_or(ir::Run()).traces == request.input.reference.traces;
  if (!is_alike)
    return std::unexpected(skipped("the case needs another wave size than the target's"));
  RAVEL_LET(plan, make_plan(oracle, *resized));
  // The plan refers to the request, which this stage keeps alive.
  plan.stages.insert(plan.stages.begin(),
                     {.name = "wave-size", .transform = [resized](const ArtifactPtr&) -> OrOutcome<ArtifactPtr> {
                        return resized->input.artifact();
                      }});
  return std::move(plan);
}

} // namespace

Outcome run_plan(const Plan& plan, const Input& input, Blame blame, Loading loading) {
  std::optional<Launcher::Afresh> afresh;
  if (loading == Loading::Afresh)
    afresh.emplace();
  auto output = run_stages(plan.stages, input, true);
  Stopped stopped{plan.stages.size()};
  if (output) {
    const Activity activity(plan.execution.owner, plan.execution.name);
    stopped.outcome = plan.execution.run(**output);
  } else {
    stopped = std::move(output).error();
  }
  afresh.reset();
  if (stopped.outcome.failed() && blame == Blame::Find) {
    const double began = wall_seconds();
    Outcome outcome = find_blame(plan, input, std::move(stopped));
    seconds_in_blame += wall_seconds() - began;
    return outcome;
  }
  const std::string& step = stopped.stage == plan.stages.size() ? plan.execution.name : plan.stages[stopped.stage].name;
  const Owner owner = stopped.outcome.failed() ? Owner::Target : Owner::Ravel;
  return blamed(std::move(stopped.outcome), step, owner);
}

double blame_seconds() { return seconds_in_blame; }

OrOutcome<ArtifactPtr> run_until(const Plan& plan, const Input& input, std::string_view stage) {
  std::span<const Stage> stages = plan.stages;
  while (!stages.empty() && stages.back().name != stage)
    stages = stages.first(stages.size() - 1);
  if (stages.empty())
    return std::unexpected(skipped(fmt::format("no stage is called '{}'", stage)));
  auto output = run_stages(stages, input, false);
  if (!output) {
    const Stage& failed = stages[output.error().stage];
    return std::unexpected(blamed(std::move(output.error().outcome), failed.name, failed.owner));
  }
  return *std::move(output);
}

std::vector<InputFile> intermediate_files(const Plan& plan, const Input& input, const Outcome& failure) {
  const bool is_named = std::ranges::count(plan.stages, failure.blame, &Stage::name) != 0;
  const bool is_deadly = failure.kind == Kind::Crash || failure.timed_out;
  std::vector<InputFile> files;
  ArtifactPtr artifact = input.artifact();
  std::string before = artifact->bytes();
  for (const Stage& stage : plan.stages) {
    // If the blame is not the name of a stage, it is a pass within a stage of many passes.
    if (is_deadly && (is_named ? stage.name == failure.blame : stage.narrow != nullptr))
      break;
    auto output = transform(stage, std::move(artifact));
    if (!output)
      break;
    artifact = *std::move(output);
    std::string name = stage.name.substr(0, max_name_bytes);
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
    if (std::string bytes = artifact->bytes(); bytes != before) {
      files.push_back({artifact->format(), bytes,
                       fmt::format("stage-{}-{}{}", files.size() + 1, name, artifact->file_extension())});
      before = std::move(bytes);
    }
    if (stage.verify && judge(stage, stage.verify, *artifact).is_fault())
      break;
  }
  return files;
}

OrOutcome<Plan> make_plan(Oracle& oracle, const Request& request) {
  if (const auto offered = offers_all(oracle, request.settings); !offered)
    return std::unexpected(skipped(offered.error().message));
  if (request.input.format == Format::Case) {
    const ir::Limits limits = oracle.limits(request.settings);
    const uint32_t wave_size = request.input.subject.launch.wave_size;
    if (wave_size != 0 && limits.wave_size != 0 && wave_size != limits.wave_size)
      return plan_for_wave_size(oracle, request, limits.wave_size);
    if (auto reason = exceeded_limit(request.input.subject, limits))
      return std::unexpected(skipped(*std::move(reason)));
  }
  RAVEL_LET(plan, oracle.plan(request));
  // Each edit wraps the stage, so the one that is to run first goes on last.
  for (const PassEdit& edit : request.edits | std::views::reverse)
    for (Stage& stage : plan.stages)
      if (stage.name == edit.pass)
        apply(edit, stage);
  return std::move(plan);
}

Outcome check(Oracle& oracle, const Request& request) {
  const auto plan = make_plan(oracle, request);
  return plan ? run_plan(*plan, request.input) : plan.error();
}

} // namespace ravel::oracles
