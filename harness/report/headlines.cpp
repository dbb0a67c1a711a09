#include "harness/report/headlines.h"

#include "support/text.h"

#include <algorithm>

namespace ravel::harness::report {
namespace {

using conformance::Status;
using Kind = Change::Kind;

enum class Group : uint8_t { Broke, New, Fixed, Unchecked };

std::optional<Group> group_of(const Entry& entry) {
  if (!entry.fails())
    return entry.change == Kind::Fixed ? Group::Fixed : Group::Unchecked;
  if (entry.change == Kind::Broke)
    return Group::Broke;
  return entry.finding.is_new() && entry.change != Kind::StillFails ? std::optional(Group::New) : std::nullopt;
}

/// `unexpected` says whether the test now fails with no known issue to excuse it.
std::optional<Group> group_of(Kind kind, bool unexpected) {
  if (kind == Kind::Broke || kind == Kind::Fixed)
    return kind == Kind::Broke ? Group::Broke : Group::Fixed;
  if (kind == Kind::NotReplayed || kind == Kind::NoLongerDecided)
    return Group::Unchecked;
  return unexpected ? std::optional(Group::New) : std::nullopt;
}

void add_tests(const conformance::Results& results, bool compared, std::array<Headlines, 4>& groups) {
  std::map<std::string, std::string> unexpected;
  for (const conformance::TestResult& test : results.tests)
    if (test.status == Status::NewFailure || test.status == Status::Internal)
      unexpected[test.name()] = test.outcome.message;
  std::vector<Change> changes = results.changes;
  if (!compared)
    for (const auto& [name, message] : unexpected)
      changes.push_back({Kind::Appeared, name, message});

  std::map<std::pair<Group, std::string>, std::vector<const Change*>> by_case;
  for (const Change& change : changes)
    if (const auto group = group_of(change.kind, unexpected.contains(change.name)))
      by_case[{*group, change.name.substr(0, change.name.find('@'))}].push_back(&change);
  for (const auto& [key, alike] : by_case) {
    const Change& first = *alike.front();
    std::string detail = first.detail;
    // A conformance run's own changes also name findings, which have no configuration.
    if (first.name != key.second)
      detail = fmt::format("{}{}: {}", first.name.substr(key.second.size() + 1),
                           alike.size() > 1 ? " and " + counted(alike.size() - 1, "other configuration") : "", detail);
    groups[static_cast<size_t>(key.first)].lines.push_back({key.second, false, clipped(detail, max_detail_bytes)});
  }
}

} // namespace

std::array<Headlines, 4> headlines(const Report& report) {
  std::array<Headlines, 4> groups{
      {{"broke", "Broke"}, {"new", "New"}, {"fixed", "Fixed"}, {"unchecked", "No longer checked"}}};
  for (const Entry& entry : report.entries)
    if (const auto group = group_of(entry)) {
      const std::string& detail = *group == Group::Unchecked ? entry.note : entry.finding.signature;
      groups[static_cast<size_t>(*group)].lines.push_back({entry.finding.id, true, clipped(detail, max_detail_bytes)});
    }
  if (report.conformance)
    add_tests(*report.conformance, report.compared, groups);
  return groups;
}

std::string verdict(const Report& report) {
  if (report.standing() != Standing::Failing)
    return report.gaps.empty() ? "Nothing needs attention" : "The results are incomplete";
  std::vector<std::string> causes;
  const uint64_t findings = std::ranges::count_if(report.entries, &Entry::needs_attention);
  const uint64_t tests = report.snapshot({}).new_failures;
  if (findings > 0)
    causes.push_back(counted(findings, "finding"));
  if (tests > 0)
    causes.push_back(counted(tests, "conformance failure"));
  return fmt::format("{} {} attention{}", join(causes, " and "), findings + tests == 1 ? "needs" : "need",
                     report.gaps.empty() ? "" : ", and the results are incomplete");
}

std::string with_commas(uint64_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string clipped(std::string_view text, size_t bytes) {
  if (text.size() <= bytes)
    return std::string(text);
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xC0) == 0x80)
    --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

} // namespace ravel::harness::report
