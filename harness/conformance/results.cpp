#include "harness/conformance/results.h"

#include "support/text.h"

#include <algorithm>
#include <numeric>

namespace ravel::harness::conformance {
namespace {

Result<> check_same_run(const Results& whole, const Results& part) {
  if (part.ravel != whole.ravel)
    return error("the conformance runs were made by Ravel {} and {}", whole.ravel, part.ravel);
  if (part.shard_count != whole.shard_count || part.filters != whole.filters)
    return error("the conformance runs differ in their --filter, or in their number of shards");
  for (const uint32_t shard : part.shards)
    if (std::ranges::count(whole.shards, shard) != 0)
      return error("conformance shard {}/{} is given twice", shard, part.shard_count);
  for (const auto& [configuration, version] : part.versions)
    if (const auto other = whole.versions.find(configuration);
        other != whole.versions.end() && other->second != version)
      return error("the conformance shards ran {} on both '{}' and '{}'", configuration, other->second, version);
  for (const auto& [configuration, build] : part.builds)
    if (const auto other = whole.builds.find(configuration); other != whole.builds.end() && other->second != build)
      return error("the conformance shards ran {} on different builds of {}", configuration,
                   part.versions.at(configuration));
  return {};
}

/// Whether a shard ran this configuration, or any of this oracle's.
bool has_run(const Results& part, const std::string& name) {
  return std::ranges::count(part.missing, name, &Missing::name) == 0 &&
         std::ranges::any_of(part.versions, [&](const auto& entry) {
           return entry.first == name || entry.first.starts_with(name + ':');
         });
}

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

} // namespace

uint64_t Counts::total() const { return std::reduce(of.begin(), of.end()); }

uint64_t Counts::decided() const {
  return total() - (*this)[Status::Skipped] - (*this)[Status::Undecided] - (*this)[Status::Internal];
}

Counts Results::counts() const {
  Counts sum;
  for (const TestResult& test : tests)
    ++sum[test.status];
  return sum;
}

std::map<std::string, Counts> Results::counts_by_configuration() const {
  std::map<std::string, Counts> sums;
  for (const TestResult& test : tests)
    ++sums[test.configuration][test.status];
  return sums;
}

bool Results::green() const {
  const Counts sum = counts();
  return completed && problems.empty() && sum[Status::NewFailure] == 0 && sum[Status::Internal] == 0;
}

void Results::sort() {
  std::ranges::sort(tests, {}, [](const TestResult& test) { return std::tie(test.configuration, test.case_name); });
  std::ranges::sort(changes, {}, [](const Change& change) { return std::tie(change.kind, change.name); });
}

Result<Results> merge(std::span<const Results> parts) {
  RAVEL_ASSERT(!parts.empty());
  Results whole = parts.front();
  for (const Results& part : parts.subspan(1)) {
    RAVEL_TRY(check_same_run(whole, part));
    whole.completed &= part.completed;
    whole.seconds += part.seconds;
    whole.versions.insert(part.versions.begin(), part.versions.end());
    whole.builds.insert(part.builds.begin(), part.builds.end());
    whole.findings.insert(part.findings.begin(), part.findings.end());
    append(whole.shards, part.shards);
    append(whole.tests, part.tests);
    append(whole.changes, part.changes);
    for (const Missing& missing : part.missing)
      if (std::ranges::count(whole.missing, missing.name, &Missing::name) == 0)
        whole.missing.push_back(missing);
    for (const std::string& problem : part.problems)
      if (std::ranges::count(whole.problems, problem) == 0)
        whole.problems.push_back(problem);
  }
  // An oracle that only some shards had is a problem, or the merged results would pass for a full run of it.
  for (const Missing& missing : whole.missing)
    if (std::ranges::any_of(parts, [&](const Results& part) { return has_run(part, missing.name); }))
      whole.problems.push_back(missing.name + " was missing in only some shards");
  std::ranges::sort(whole.shards);
  whole.sort();
  return whole;
}

std::string replay_command(const Results& results, const TestResult& test, std::string_view program) {
  // The filter is a pattern, in which a backslash makes the next character plain.
  std::string pattern;
  for (const char c : test.name())
    pattern += std::string(std::string_view("*?[\\").contains(c) ? "\\" : "") + c;
  std::vector<std::string> words{std::string(program), "conform", "--oracle", test.configuration, "--filter", pattern};
  append(words, replay_options(results.tools));
  append(words, results.suite_options);
  return shell_command(words);
}

} // namespace ravel::harness::conformance
