#include "harness/conformance/baseline.h"

#include "harness/conformance/suite.h"
#include "harness/findings/confirm.h"
#include "harness/findings/finding_folder.h"
#include "ir/parse.h"
#include "oracles/triage/signature.h"

#include <algorithm>
#include <set>

namespace ravel::harness::conformance {
namespace {

using enum Change::Kind;
using oracles::Format;

constexpr size_t firm_passes = 2;
/// The passes that a flaky finding needs to count as fixed. A failure that shows in one run of six has less than a 1%
/// chance to stay hidden for this many.
constexpr size_t flaky_passes = 30;

constexpr const char* now_missing = "its configuration is missing";

std::string verdict_text(const oracles::Outcome& outcome) {
  return fmt::format("{}: {}", name(outcome.verdict), outcome.message);
}

/// How a test differs from the baseline's, if it does. Either test may be null.
std::optional<std::pair<Change::Kind, std::string>> difference(const TestResult* before, const TestResult* now) {
  const bool failed = before != nullptr && before->outcome.is_fault();
  if (now == nullptr)
    return failed ? std::optional(std::pair(NotReplayed, std::string("it was not run"))) : std::nullopt;
  const bool same_case = before != nullptr && before->digest == now->digest;
  const bool passed = same_case && before->outcome.passed();
  if (now->outcome.is_fault()) {
    const std::string symptom = triage::symptom(now->outcome);
    if (!failed)
      return {{passed ? Broke : Appeared, symptom}};
    if (const std::string earlier = triage::symptom(before->outcome); earlier != symptom)
      return {{FailsDifferently, fmt::format("{}; it was {}", symptom, earlier)}};
    return std::nullopt;
  }
  if (!now->outcome.passed() && (failed || passed))
    return {{failed ? NotReplayed : NoLongerDecided, verdict_text(now->outcome)}};
  if (!failed)
    return std::nullopt;
  if (!same_case || before->flaky)
    return {{NotReplayed, same_case ? "it passes, but was flaky" : "it passes, but the case has changed"}};
  return {{Fixed, "it was " + triage::symptom(before->outcome)}};
}

bool is_missing(const TestResult& test, const Results& results) {
  return !results.versions.contains(test.configuration) &&
         std::ranges::any_of(results.missing, [&](const Missing& missing) {
           return missing.name == test.configuration || missing.name == test.oracle();
         });
}

Result<Format> format_of(const Path& file) {
  for (const Format format : {Format::Case, Format::Bytecode, Format::LlvmText, Format::LlvmBitcode, Format::Spirv,
                              Format::SpirvText, Format::OpenCl, Format::Glsl})
    if (lower_extension(file) == extension(format))
      return format;
  return error("{}: no oracle takes such a file", file.string());
}

/// Whether the user has given each setting of the finding's that is not taken from a file, and no other command.
bool can_replay(const Selection& selection, const ir::OracleChoice& choice, Registry registry) {
  if (selection.choice.name != choice.name)
    return false;
  const auto& specs = find_oracle(registry, choice.name).value()->settings;
  return std::ranges::includes(selection.choice.settings, unsafe_settings(choice.settings, specs)) &&
         replacing_command(selection.choice.settings, specs) == replacing_command(choice.settings, specs);
}

} // namespace

std::vector<Change> compare_tests(const Results& baseline, const Results& now) {
  std::map<std::string, std::pair<const TestResult*, const TestResult*>> pairs;
  for (const TestResult& test : baseline.tests)
    if (std::ranges::count(now.shards, shard_of(test.case_name, now.shard_count)) != 0)
      pairs[test.name()].first = &test;
  for (const TestResult& test : now.tests)
    pairs[test.name()].second = &test;
  std::vector<Change> changes;
  for (const auto& [test, pair] : pairs)
    if (auto found = difference(pair.first, pair.second))
      changes.push_back({found->first, test, std::move(found->second)});
    else if (pair.second == nullptr && pair.first->outcome.passed() && is_missing(*pair.first, now))
      changes.push_back({NoLongerDecided, test, now_missing});
  return changes;
}

void count_losses(Results& results) {
  std::set<std::string> broken;
  std::set<std::string> lost;
  for (const Change& change : results.changes) {
    if (change.kind == Broke)
      broken.insert(change.name);
    if (change.kind == NoLongerDecided && change.detail == now_missing)
      lost.insert(change.name.substr(change.name.find('@') + 1));
  }
  for (const std::string& configuration : lost)
    results.problems.push_back(configuration + " passed tests in the baseline, and is now missing");
  for (TestResult& test : results.tests)
    if (test.status == Status::KnownFailure && broken.contains(test.name()))
      test.status = Status::NewFailure;
}

Result<EarlierFinding> read_earlier_finding(const Path& folder) {
  RAVEL_LET(finding, read_finding(folder));
  const Path file = folder / finding.reduced_file;
  RAVEL_LET(format, format_of(file));
  RAVEL_LET(bytes, read_file(file));
  EarlierFinding earlier{finding, {format, std::move(bytes), file.string()}};
  for (const Variant& variant : finding.variants) {
    RAVEL_LET(text, read_file(folder / variant.file));
    RAVEL_LET(subject, ir::parse_valid_case(text, (folder / variant.file).string()));
    EarlierFinding other{finding, InputFile::of(subject)};
    other.finding.outcome = variant.outcome;
    other.finding.selection.choice = subject.oracle.value_or(finding.selection.choice);
    earlier.variants.push_back(std::move(other));
  }
  return earlier;
}

Result<std::vector<EarlierFinding>> read_findings(const Path& folder) {
  std::set<Path> folders;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "findings", absent))
    if (!entry.path().filename().string().starts_with('.'))
      folders.insert(entry.path());
  std::vector<EarlierFinding> findings;
  for (const Path& own : folders) {
    RAVEL_LET(finding, read_earlier_finding(own));
    findings.push_back(std::move(finding));
  }
  return findings;
}

Change replay_finding(Pool& pool, const EarlierFinding& earlier, std::span<const Selection> selections) {
  const Finding& finding = earlier.finding;
  const ir::OracleChoice& choice = finding.selection.choice;
  const auto change = [&](Change::Kind kind, std::string detail) {
    return Change{kind, finding.folder().string(), std::move(detail)};
  };
  const auto selected = std::ranges::find_if(
      selections, [&](const Selection& selection) { return can_replay(selection, choice, pool.registry()); });
  if (selected == selections.end())
    return change(NotReplayed, fmt::format("this run does not have {} as the finding used it", choice.name));
  if (const auto checked = check_choice(pool.registry(), choice); !checked)
    return change(NotReplayed, checked.error().message);

  const Job job{.selection = {choice, selected->tools}, .input = earlier.reduced, .admit = true, .fresh = true};
  for (size_t run = 0; run < (finding.flaky ? flaky_passes : firm_passes); ++run) {
    const Reply reply = pool.run(job);
    if (reply.refusal)
      return change(NotReplayed, reply.refusal->message);
    if (reply.outcome.is_fault()) {
      const std::string symptom = triage::symptom(reply.outcome);
      return change(symptom == triage::symptom(finding.outcome) ? StillFails : FailsDifferently, symptom);
    }
    if (!reply.outcome.passed())
      return change(NotReplayed, verdict_text(reply.outcome));
  }
  Change result = change(Fixed, fmt::format("it was {} on {}", triage::symptom(finding.outcome), finding.version));
  for (const EarlierFinding& variant : earlier.variants) {
    Change other = replay_finding(pool, variant, selections);
    if (other.kind == NotReplayed)
      result = change(NotReplayed, "one of its variants: " + other.detail);
    else if (other.kind != Fixed)
      return other;
  }
  return result;
}

} // namespace ravel::harness::conformance
