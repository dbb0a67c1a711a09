#include "harness/findings/known_entry.h"

#include "ir/parse.h"
#include "ir/print.h"
#include "oracles/triage/fingerprint.h"
#include "oracles/triage/known_file.h"
#include "oracles/triage/signature.h"
#include "support/user_files.h"

#include <algorithm>

namespace ravel::harness {
namespace {

Result<ir::Case> read_case(const Path& file) {
  RAVEL_LET(text, read_file(file));
  return ir::parse_valid_case(text, file.string());
}

std::vector<Variant> cases_of(const Finding& finding) {
  std::vector<Variant> cases{{finding.reduced_file, finding.outcome}};
  cases.insert(cases.end(), finding.variants.begin(), finding.variants.end());
  return cases;
}

triage::Pattern pattern_of(const std::string& oracle, const oracles::Outcome& outcome) {
  using enum oracles::Kind;
  if (triage::is_wrong_code(outcome))
    return {{oracle}, {WrongResult, Poison, Hang}, {outcome.blame}};
  // A place in a stripped library moves with each build, so the reproducer's replay gives it instead.
  const std::string& frame = outcome.facts.frame;
  const size_t length = frame.empty() ? std::string::npos : outcome.message.rfind(" in " + frame);
  return {{oracle}, {outcome.kind}, {outcome.blame}, outcome.message.substr(0, length)};
}

/// Whether an entry was written for this finding. The first such entry has the finding's id, and later ones add a
/// number to it.
bool is_for(const triage::KnownIssue& issue, const Finding& finding) {
  return issue.id == finding.id || issue.id.starts_with(finding.id + "-");
}

/// Whether the issue would claim this failure on the build that it was found on.
bool describes(const triage::KnownIssue& issue, const ir::Case& subject, const oracles::Outcome& outcome) {
  const auto is_same = [&](const Path& file) {
    const Result<ir::Case> other = read_case(file);
    return other && triage::fingerprint(other->program) == triage::fingerprint(subject.program);
  };
  return std::ranges::any_of(issue.symptoms, [&](const triage::Symptom& symptom) {
    return symptom.pattern.fits(*subject.oracle, outcome) &&
           ((triage::has_telling_message(outcome) && outcome.facts.frame.empty()) ||
            std::ranges::any_of(symptom.reproducers, is_same));
  });
}

/// Writes a case to `reproducers/` beside the list, and returns its path. The user, or another list in this folder, may
/// keep something else under the usual name, in which case a number is added.
Result<Path> keep_beside(const Path& list, const std::string& name, const ir::Case& subject) {
  const Path folder = list.parent_path() / "reproducers";
  const std::string text = print(subject);
  Path file = folder / (name + ".rvl");
  for (int number = 2; holds_other_bytes(file, text); ++number)
    file = folder / fmt::format("{}-{}.rvl", name, number);
  RAVEL_TRY(make_folders(folder));
  RAVEL_TRY(write_file(file, text));
  return file;
}

/// The list's text with an entry added for one case, unless it already has one for that case.
Result<std::string> with_entry(std::string text, const Path& list, const Finding& finding, const Variant& shown,
                               const Path& folder) {
  RAVEL_LET(subject, read_case(folder / shown.file));
  const bool is_main = shown.file == finding.reduced_file;
  if (is_main || !subject.oracle)
    subject.oracle = finding.selection.choice;
  RAVEL_LET(entries, triage::parse_known_list(text, list));
  std::set<std::string> unlisted = is_main ? finding.failures : std::set<std::string>();
  bool described = false;
  for (const triage::KnownIssue& issue : entries.issues) {
    described |= is_for(issue, finding) && describes(issue, subject, shown.outcome);
    for (const triage::Symptom& symptom : issue.symptoms)
      std::erase_if(unlisted, [&](const std::string& digest) { return symptom.accepted.contains(digest); });
  }
  if (described && unlisted.empty())
    return text;

  triage::KnownIssue issue{finding.id, finding.signature, finding.version};
  for (int number = 2; entries.has(issue.id); ++number)
    issue.id = fmt::format("{}-{}", finding.id, number);
  RAVEL_LET(reproducer, keep_beside(list, issue.id, subject));
  issue.symptoms.push_back({.pattern = pattern_of(subject.oracle->name, shown.outcome),
                            .reproducers = {reproducer},
                            .accepted = std::move(unlisted)});
  if (is_main && !finding.passing_file.empty()) {
    RAVEL_LET(passing, read_case(folder / finding.passing_file));
    RAVEL_LET(twin, keep_beside(list, issue.id + "-twin", passing));
    issue.symptoms[0].twins = {twin};
  }
  RAVEL_LET(longer, triage::ready_for_entries(std::move(text), list));
  longer += "\n" + entry_text(issue, list);
  // The result is parsed again, since no entry can follow a list that is written as one inline array.
  RAVEL_TRY(triage::parse_known_list(longer, list));
  return longer;
}

} // namespace

Result<bool> add_known_issue(const Path& list, const Finding& finding, const Path& folder) {
  RAVEL_TRY(list.has_parent_path() ? make_folders(list.parent_path()) : Result<>());
  bool added = false;
  RAVEL_TRY(update_file(list, [&](const std::string& before) -> Result<std::string> {
    std::string text = before;
    for (const Variant& shown : cases_of(finding)) {
      RAVEL_LET(longer, with_entry(std::move(text), list, finding, shown, folder));
      text = std::move(longer);
    }
    added = text != before;
    return text;
  }));
  return added;
}

bool lists_each_case(std::span<const triage::KnownIssue> issues, const Finding& finding, const Path& folder) {
  return std::ranges::all_of(cases_of(finding), [&](const Variant& shown) {
    const Result<ir::Case> subject = read_case(folder / shown.file);
    return subject && subject->oracle && std::ranges::any_of(issues, [&](const triage::KnownIssue& issue) {
             return is_for(issue, finding) && describes(issue, *subject, shown.outcome);
           });
  });
}

} // namespace ravel::harness
