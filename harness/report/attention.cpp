#include "harness/report/attention.h"

#include <algorithm>
#include <set>

namespace ravel::harness::report {
namespace {

std::string_view key_of(const Entry& entry) {
  if (entry.status() == "not replayed")
    return "unchecked";
  return entry.fails() && entry.finding.is_new() && !entry.needs_attention() ? "already" : entry.status();
}

/// The cases that fail with no known issue, and that no headline names because they failed in the baseline too.
std::vector<Headline> open_cases(const conformance::Results& results, std::set<std::string> named) {
  std::vector<Headline> open;
  for (const conformance::TestResult& test : results.tests)
    if ((test.status == conformance::Status::NewFailure || test.status == conformance::Status::Internal) &&
        named.insert(test.case_name).second)
      open.push_back(
          {test.case_name, false, clipped(test.configuration + ": " + test.outcome.message, max_detail_bytes)});
  return open;
}

} // namespace

std::vector<Concern> concerns(const Report& report) {
  std::vector<Concern> groups{{"internal", "Faults of Ravel's own"},
                              {"broke", "Broke"},
                              {"new", "New"},
                              {"open", "Still open"},
                              {"unchecked", "No longer checked"},
                              {"already", "Already there with --against"},
                              {"fixed", "Fixed"}};
  const auto group = [&](std::string_view key) -> Concern& { return *std::ranges::find(groups, key, &Concern::key); };
  for (const Entry& entry : report.entries)
    if (!entry.is_known())
      group(key_of(entry)).findings.push_back(&entry);
  std::set<std::string> failing;
  for (const Headlines& changed : headlines(report))
    for (const Headline& line : changed.lines) {
      if (line.is_finding)
        continue;
      group(changed.key).cases.push_back(line);
      if (changed.key == "broke" || changed.key == "new")
        failing.insert(line.name);
    }
  if (report.conformance)
    group("open").cases = open_cases(*report.conformance, std::move(failing));
  std::erase_if(groups, [](const Concern& concern) { return concern.size() == 0; });
  return groups;
}

} // namespace ravel::harness::report
