#include "harness/report/time_spent.h"

#include <algorithm>

namespace ravel::harness::report {

std::vector<TimeSpent> time_spent(const Report& report) {
  std::map<std::string, TimeSpent> by_oracle;
  if (report.campaign)
    for (const auto& [label, oracle] : report.campaign->oracles)
      by_oracle[label] = {label, oracle.target_seconds, oracle.harness_seconds, oracle.blame_seconds,
                          oracle.triage_seconds};
  if (report.conformance)
    for (const conformance::TestResult& test : report.conformance->tests)
      by_oracle.try_emplace(test.oracle(), TimeSpent{test.oracle()}).first->second.conformance += test.seconds;
  std::vector<TimeSpent> all;
  all.reserve(by_oracle.size());
  for (auto& [label, spent] : by_oracle)
    all.push_back(std::move(spent));
  std::ranges::stable_sort(all, std::greater(), &TimeSpent::total);
  return all;
}

std::vector<std::vector<std::string>> time_table(const Report& report) {
  std::vector<std::string> heading{"Oracle"};
  std::vector<double TimeSpent::*> columns;
  if (report.campaign) {
    heading.insert(heading.end(), {"Target", "Harness", "Blame", "Triage"});
    columns = {&TimeSpent::target, &TimeSpent::harness, &TimeSpent::blame, &TimeSpent::triage};
  }
  if (report.conformance) {
    heading.emplace_back("Conformance");
    columns.push_back(&TimeSpent::conformance);
  }
  heading.emplace_back("Share");

  std::vector<TimeSpent> all = time_spent(report);
  TimeSpent sum{"all"};
  for (const TimeSpent& spent : all)
    for (const auto column : columns)
      sum.*column += spent.*column;
  if (sum.total() <= 0)
    return {};
  all.push_back(sum);
  std::vector<std::vector<std::string>> rows{heading};
  for (const TimeSpent& spent : all) {
    std::vector<std::string>& row = rows.emplace_back(1, spent.oracle);
    for (const auto column : columns)
      row.push_back(duration(spent.*column));
    row.push_back(fmt::format("{:.0f}%", 100 * spent.total() / sum.total()));
  }
  return rows;
}

std::string duration(double seconds) {
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  if (seconds < 3 * minute)
    return fmt::format("{:.{}f} s", std::max(seconds, 0.0), seconds < 10 ? 1 : 0);
  return seconds < 3 * hour ? fmt::format("{:.0f} min", seconds / minute) : fmt::format("{:.1f} h", seconds / hour);
}

} // namespace ravel::harness::report
