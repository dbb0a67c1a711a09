#include "harness/commands/check_totals.h"

#include "harness/campaign/shortfalls.h"
#include "harness/commands/terminal.h"

namespace ravel::harness {

using oracles::Verdict;

void CheckTotals::add(const FileResults& results) {
  std::optional<std::string> failing;
  for (const Checked& checked : results.checks) {
    const oracles::Outcome& outcome = checked.run.outcome;
    Row& row = oracles_[checked.run.selection.choice.name];
    ++row.verdicts[outcome.verdict];
    row.known += checked.known_issue.empty() ? 0 : 1;
    if (outcome.failed())
      failing = checked.file;
    else if (!outcome.passed())
      ++row.reasons[outcome.message];
  }
  if (failing)
    failed_.push_back(*failing);
  else
    ++(results.complete ? passed_ : open_);
}

std::string CheckTotals::in_brief() const {
  return fmt::format("{} passed, {} failed, {} not decided{}", passed_, failed_.size(), open_,
                     bad_ == 0 ? "" : fmt::format(", {} bad input", bad_));
}

std::string CheckTotals::closing_table() const {
  std::vector<std::vector<std::string>> rows{{"oracle", "pass", "fail", "known", "skipped", "undecided", "internal"}};
  std::string text;
  for (auto [oracle, row] : oracles_) {
    const auto count = [&verdicts = row.verdicts](Verdict verdict) { return std::to_string(verdicts[verdict]); };
    rows.push_back({oracle, count(Verdict::Pass), count(Verdict::Fail), std::to_string(row.known),
                    count(Verdict::Skipped), count(Verdict::Undecided), count(Verdict::Internal)});
    if (!row.reasons.empty())
      text += fmt::format("{} did not decide{}\n", oracle, main_reasons(row.reasons));
  }
  for (const std::string& file : failed_)
    text += fmt::format("failed: {}\n", file);
  return fmt::format("{}{}{} files: {}\n", table(rows), printable(text), files(), in_brief());
}

Json CheckTotals::json() const {
  return {
      {"files", files()}, {"passed", passed_}, {"failed", failed_.size()}, {"not_decided", open_}, {"bad_input", bad_}};
}

} // namespace ravel::harness
