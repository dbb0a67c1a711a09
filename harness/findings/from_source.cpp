#include "harness/findings/from_source.h"

#include "harness/findings/confirm.h"
#include "harness/findings/examiner.h"
#include "harness/findings/grouping.h"
#include "harness/findings/trials.h"
#include "ir/parse.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::Outcome;
using State = FromSource::State;

/// Wrong code has one symptom in each pass, and invalid output one for each rule.
bool has_same_symptom(const Failure& found, const Failure& tried) {
  const Outcome& one = found.outcome;
  const Outcome& other = tried.outcome;
  if (!other.failed() ||
      triage::blamed_projects(found.release.project, one) != triage::blamed_projects(tried.release.project, other))
    return false;
  if (triage::is_own_assertion(one))
    return triage::is_own_assertion(other) && triage::normalise(one.message) == triage::normalise(other.message);
  if (!one.facts.rule.empty())
    return one.facts.rule == other.facts.rule && one.blame == other.blame;
  return triage::symptom(one) == triage::symptom(other) && one.facts.frame == other.facts.frame;
}

/// Why two failures of one case, with one symptom, are one bug. It is empty if their outcomes do not show that.
std::string evidence_in_outcomes(const Failure& found, const Outcome& tried, bool is_reduced) {
  const Outcome& outcome = found.outcome;
  if (triage::has_telling_message(outcome))
    return "it fails with the same message";
  // A blame that is the oracle's own name stands for a whole compiler.
  if (outcome.exact_blame && tried.exact_blame && outcome.blame != found.selection.choice.name)
    return fmt::format("it fails in the same way in the same pass, {}", outcome.blame);
  if (outcome.facts.output != 0 && outcome.facts.output == tried.facts.output)
    return "every lane gives the same wrong output";
  return is_reduced && !triage::is_wrong_code(outcome) ? "the reduced case fails with the same message" : "";
}

class SourceSearch {
public:
  SourceSearch(Workers& workers, const KnownOnBuilds& known, FindingFiles& files)
      : workers_(workers), files_(files), finding_(files.finding), known_(known.issues()), examiner_(workers, known_) {}

  FromSource run(const oracles::OracleInfo& info) {
    if (files_.reduced.format != oracles::Format::Case)
      return {State::NotTried, "only a case can be written as source"};
    if (finding_.flaky)
      return {State::NotTried, "a flaky failure cannot be recognised elsewhere"};
    if (!finding_.selection.tools.fuzzer.empty())
      return {State::NotTried, "the build under test is within a fuzz target"};
    const Failure reduced{.selection = finding_.selection,
                          .input = files_.reduced,
                          .outcome = finding_.outcome,
                          .release = files_.original.release};
    if (auto shown = try_case(info, reduced, true))
      return *std::move(shown);
    // Each try that hangs costs its whole limit.
    const bool has_original = !finding_.outcome.timed_out && files_.original.input.bytes != files_.reduced.bytes &&
                              triage::symptom(files_.original.outcome) == triage::symptom(finding_.outcome);
    if (auto shown = has_original ? try_case(info, files_.original, false) : std::nullopt)
      return *std::move(shown);

    if (workers_.stopping())
      return {State::NotTried, "the run ended first"};
    if (passes_ + other_failures_ == 0)
      return {State::NotTried, obstacle_};
    return {State::Absent,
            fmt::format("of {} checks with the oracle {}, {} passed, and {} failed in a way that was not "
                        "shown to be this bug",
                        passes_ + other_failures_, oracle_, passes_, other_failures_)};
  }

private:
  std::optional<FromSource> try_case(const oracles::OracleInfo& info, const Failure& found, bool is_reduced) {
    oracles::Tools tools = found.selection.tools;
    tools.target_files.clear();
    for (const ir::OracleChoice& choice :
         info.from_source(with_fallbacks(found.selection.choice.settings, info.settings)))
      if (std::optional<Failure> tried = check({choice, tools}, found.input); tried && tried->outcome.failed()) {
        if (auto shown = recognise(found, *std::move(tried), is_reduced))
          return shown;
        ++other_failures_;
        if (found.outcome.timed_out)
          break;
      }
    return std::nullopt;
  }

  /// Nothing if the check gives no verdict on the target. `obstacle_` then says why.
  std::optional<Failure> check(Selection selection, const InputFile& input) {
    oracle_ = selection.choice.name;
    const auto info = find_oracle(workers_.registry(), oracle_);
    const Reply probed = info ? workers_.run({.task = Job::Task::Probe,
                                              .selection = selection,
                                              .input = {.bytes = std::string(ir::simplest_case)},
                                              .admit = true})
                              : Reply{.refusal = Error{"this build of Ravel lacks it"}};
    if (probed.refusal || !probed.outcome.passed()) {
      obstacle_ = fmt::format("the oracle {} cannot run: {}", oracle_,
                              first_line(probed.refusal ? probed.refusal->message : probed.outcome.message));
      return std::nullopt;
    }
    ir::Settings& settings = selection.choice.settings;
    settings = oracles::without_empty(with_fallbacks(settings, (*info)->settings));
    Failure tried{.selection = std::move(selection), .version = probed.text, .input = input, .release = probed.release};
    tried.outcome = workers_.run(replay(tried)).outcome;
    passes_ += tried.outcome.passed() ? 1 : 0;
    if (tried.outcome.passed() || tried.outcome.failed())
      return tried;
    obstacle_ = fmt::format("the verdict of the oracle {} is {}: {}", oracle_, name(tried.outcome.verdict),
                            first_line(tried.outcome.message));
    return std::nullopt;
  }

  /// The first cure that removes both the finding and this failure, or empty.
  std::string shared_cure(const Failure& tried) {
    if (!finding_.cured_by.empty())
      for (const std::string& cure : try_cures(workers_, tried))
        if (finding_.cured_by.contains(cure))
          return cure;
    return {};
  }

  bool is_another_issue(std::string_view issue) const { return !issue.empty() && issue != finding_.known_issue; }

  std::optional<FromSource> recognise(const Failure& found, Failure tried, bool is_reduced) {
    if (!has_same_symptom(found, tried))
      return std::nullopt;
    confirm(workers_, tried);
    if (tried.flaky || !has_same_symptom(found, tried))
      return std::nullopt;
    const auto classified = examiner_.classify(tried);
    if (!classified || (classified->known != nullptr && is_another_issue(classified->known->issue->id)))
      return std::nullopt;
    const std::string cure = shared_cure(tried);
    std::string evidence = evidence_in_outcomes(found, tried.outcome, is_reduced);
    // A large case may meet another bug of the same pass, which the finding's own cure would leave.
    if (!is_reduced && cure.empty() && has_cure_of_finding(tried) && !triage::has_telling_message(found.outcome))
      return std::nullopt;
    if (!cure.empty())
      evidence += fmt::format("{}the cure {} removes both", evidence.empty() ? "" : ", and ", cure);
    if (evidence.empty())
      return std::nullopt;

    auto source = examiner_.reduce(tried, *classified, {.limit_work = true});
    if (!source || workers_.stopping() || is_another_issue(source->finding.known_issue))
      return std::nullopt;
    // If the reduction has turned it into another bug, the case that it started from is all that there is.
    if (!cure.empty() && shared_cure({.selection = source->finding.selection, .input = source->reduced}).empty()) {
      source = new_finding(tried, tried, workers_.registry());
      source->finding.fully_reduced = false;
    }
    return prove(*std::move(source), std::move(evidence));
  }

  bool has_cure_of_finding(const Failure& tried) const {
    const oracles::OracleInfo& info = *find_oracle(workers_.registry(), tried.selection.choice.name).value();
    return std::ranges::any_of(info.cures,
                               [&](const oracles::Cure& cure) { return finding_.cured_by.contains(cure.name); });
  }

  std::optional<FromSource> prove(FindingFiles source, std::string evidence) {
    examiner_.complete(source, Examiner::Prove::Always);
    if (!source.reproducer)
      return std::nullopt;
    return attach_source(files_, std::move(source), std::move(evidence));
  }

  Workers& workers_;
  FindingFiles& files_;
  const Finding& finding_;
  /// Tasks share only replays that were made before they started, so this one has its own.
  KnownOnBuilds known_;
  Examiner examiner_;
  std::string oracle_;
  std::string obstacle_ = "no default pipeline stands for its settings";
  size_t passes_ = 0;
  size_t other_failures_ = 0;
};

} // namespace

FromSource attach_source(FindingFiles& files, FindingFiles source, std::string evidence) {
  source.finding.reduced_file = fmt::format("source{}", extension(source.reduced.format));
  FromSource shown{.state = State::Shows,
                   .why = std::move(evidence),
                   .choice = source.finding.selection.choice,
                   .version = source.finding.version,
                   .case_file = source.finding.reduced_file,
                   .reproducer_file = source.finding.reproducer_file};
  if (source.reproducer) {
    shown.command = source.reproducer->command;
    for (const oracles::Attachment& attachment : source.reproducer->attachments)
      shown.attachments.push_back(attachment.file_name);
  }
  files.source = std::make_shared<const FindingFiles>(std::move(source));
  return shown;
}

void try_from_source(Workers& workers, const KnownOnBuilds& known, FindingFiles& files) {
  const oracles::OracleInfo& info = *find_oracle(workers.registry(), files.finding.selection.choice.name).value();
  if (info.from_source != nullptr)
    files.finding.from_source = SourceSearch(workers, known, files).run(info);
}

} // namespace ravel::harness
