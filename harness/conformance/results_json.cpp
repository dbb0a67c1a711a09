#include "harness/conformance/results.h"
#include "harness/findings/finding_json.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace ravel::harness {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Missing, name, reason)

namespace conformance {
namespace {

template <class Enum, size_t count>
Enum named(const std::array<std::string_view, count>& names, const Json& word) {
  const auto found = std::ranges::find(names, word.get<std::string>());
  if (found == names.end())
    throw std::invalid_argument("unknown word " + word.dump());
  return static_cast<Enum>(found - names.begin());
}

double rounded(double seconds) { return std::round(seconds * 10'000) / 10'000; }

Json counts_json(const Counts& counts) {
  Json out;
  for (size_t status = 0; status < status_names.size(); ++status)
    out[std::string(status_names[status])] = counts.of[status];
  return out;
}

/// A test as JSON. Most tests pass, and those are stored without an outcome.
Json test_json(const TestResult& test) {
  Json out{{"case", test.case_name},
           {"configuration", test.configuration},
           {"digest", test.digest},
           {"status", name(test.status)},
           {"seconds", rounded(test.seconds)}};
  if (test.status != Status::Pass) {
    out.update(Json(test.outcome));
    out.update({{"flaky", test.flaky}, {"known_issue", test.known_issue}, {"finding", test.finding}});
  }
  return out;
}

TestResult read_test(const Json& in) {
  const auto status = named<Status>(status_names, in.at("status"));
  return {.case_name = in.at("case"),
          .configuration = in.at("configuration"),
          .digest = in.at("digest"),
          .status = status,
          .outcome = status == Status::Pass ? oracles::pass() : in.get<oracles::Outcome>(),
          .flaky = in.value("flaky", false),
          .known_issue = in.value("known_issue", ""),
          .finding = in.value("finding", ""),
          .seconds = in.at("seconds")};
}

Results read_root(const Json& in) {

  Results results{.ravel = in.at("ravel"),
                  .shards = in.at("shards"),
                  .shard_count = in.at("shard_count"),
                  .filters = in.at("filters"),
                  .tools = read_tools(in.at("tools")),
                  .completed = in.at("completed"),
                  .seconds = in.at("seconds"),
                  .missing = in.at("missing"),
                  .problems = in.at("problems"),
                  .suite_options = in.value("suite_options", std::vector<std::string>())};
  for (const auto& [configuration, entry] : in.at("configurations").items()) {
    results.versions[configuration] = entry.at("version");
    if (entry.contains("build"))
      results.builds[configuration] = entry.at("build");
  }
  for (const Json& test : in.at("tests"))
    results.tests.push_back(read_test(test));
  for (const Json& finding : in.at("findings"))
    results.findings[finding.at("id")] = finding;
  for (const Json& change : in.at("changes"))
    results.changes.push_back(
        {named<Change::Kind>(change_names, change.at("change")), change.at("name"), change.at("detail")});
  return results;
}

} // namespace

std::string results_json(const Results& results) {

  Json out{{"format", results_format_version},
           {"ravel", results.ravel},
           {"shards", results.shards},
           {"shard_count", results.shard_count},
           {"filters", results.filters},
           {"suite_options", results.suite_options},
           {"tools", tools_json(results.tools)},
           {"completed", results.completed},
           {"green", results.green()},
           {"seconds", rounded(results.seconds)},
           {"counts", counts_json(results.counts())},
           {"missing", results.missing},
           {"problems", results.problems},
           {"configurations", Json::object()},
           {"tests", Json::array()},
           {"findings", Json::array()},
           {"changes", Json::array()}};
  std::map<std::string, Counts> counts = results.counts_by_configuration();
  for (const auto& [configuration, version] : results.versions)
    out["configurations"][configuration] = {{"version", version}, {"counts", counts_json(counts[configuration])}};
  for (const auto& [configuration, build] : results.builds)
    out["configurations"][configuration]["build"] = build;
  for (const TestResult& test : results.tests)
    out["tests"].push_back(test_json(test));
  for (const auto& [id, finding] : results.findings)
    out["findings"].emplace_back(finding)["path"] = finding.folder().string();
  for (const Change& change : results.changes)
    out["changes"].push_back({{"change", name(change.kind)}, {"name", change.name}, {"detail", change.detail}});
  return json_text(out);
}

bool holds_results(const Path& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(folder / results_file, unreadable);
}

Result<> write(const Results& results, const Path& folder) {
  return write_file(folder / results_file, results_json(results));
}

Result<Results> read(const Path& folder) {
  Results results;
  RAVEL_TRY(read_results(folder / results_file, [&](const Json& in) { results = read_root(in); }));
  return results;
}

} // namespace conformance
} // namespace ravel::harness
