#include "harness/report/baseline.h"

#include "harness/conformance/baseline.h"

#include <set>

namespace ravel::harness::report {
namespace {

using Kind = Change::Kind;

/// The findings of the tests that passed in the baseline.
std::set<std::string> of_broken_tests(const conformance::Results& results) {
  std::set<std::string> broken;
  for (const Change& change : results.changes)
    if (change.kind == Kind::Broke)
      broken.insert(change.name);
  std::set<std::string> ids;
  for (const conformance::TestResult& test : results.tests)
    if (broken.contains(test.name()))
      ids.insert(test.finding);
  return ids;
}

} // namespace

void compare(Report& report, const Report& baseline, const std::function<void(Entry&)>& replay) {
  report.compared = true;
  report.history = baseline.history;
  report.issues.insert(baseline.issues.begin(), baseline.issues.end());
  std::set<std::string> broken;
  if (report.conformance) {
    report.conformance->changes =
        compare_tests(baseline.conformance.value_or(conformance::Results()), *report.conformance);
    const size_t earlier_problems = report.conformance->problems.size();
    count_losses(*report.conformance);
    for (const std::string& problem : std::span(report.conformance->problems).subspan(earlier_problems))
      report.gaps.push_back("Conformance: " + problem);
    report.conformance->sort();
    broken = of_broken_tests(*report.conformance);
  }

  std::erase_if(report.entries, [](const Entry& entry) { return entry.origin == Entry::Origin::Earlier; });
  for (Entry& entry : report.entries) {
    const Entry* before = baseline.find(entry.finding.id);
    const auto mark = [&](Kind kind, const char* note) { std::tie(entry.change, entry.note) = std::pair(kind, note); };
    if (before != nullptr && before->change != Kind::Fixed)
      mark(Kind::StillFails, "The baseline has it too.");
    else if (before != nullptr)
      mark(Kind::Broke, "The baseline has it as fixed.");
    else if (broken.contains(entry.finding.id))
      mark(Kind::Broke, "A conformance test that shows it passed in the baseline.");
    else if (!entry.change)
      mark(Kind::Appeared, "The baseline did not meet it.");
  }
  for (Entry entry : baseline.entries)
    if (entry.change != Kind::Fixed && report.find(entry.finding.id) == nullptr) {
      entry.origin = Entry::Origin::Earlier;
      entry.hits = 0;
      replay(entry);
      report.entries.push_back(std::move(entry));
    }
  report.sort();
}

} // namespace ravel::harness::report
