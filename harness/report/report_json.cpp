#include "harness/report/report_json.h"

#include "harness/findings/finding_json.h"
#include "harness/report/headlines.h"

#include <algorithm>
#include <stdexcept>

namespace ravel::harness::report {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Snapshot, time, unknown, known, fixed, new_failures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IssueNote, summary, upstream)

namespace {

constexpr std::array<std::string_view, 3> origin_names{"counted", "extra", "earlier"};

Json entry_json(const Entry& entry) {
  return {{"id", entry.finding.id},
          {"path", entry.folder().string()},
          {"status", entry.status()},
          {"known_issue", entry.finding.known_issue},
          {"origin", origin_names[static_cast<size_t>(entry.origin)]},
          {"change", entry.change ? Json(name(*entry.change)) : Json()},
          {"note", entry.note}};
}

Entry read_entry(const Json& in, const Path& folder) {
  Entry entry{.finding = {.id = in.at("id"), .known_issue = in.at("known_issue")}, .origin = Entry::Origin::Extra};
  if (entry.finding.id.contains('/') || entry.finding.id.starts_with('.'))
    throw std::invalid_argument("a finding's id is not a plain name");
  entry.source = folder / entry.folder();
  if (in.at("origin") == "earlier") {
    const auto change = std::ranges::find(conformance::change_names, in.at("change").get<std::string>());
    if (change == conformance::change_names.end())
      throw std::invalid_argument("a finding has an unknown change");
    entry.origin = Entry::Origin::Earlier;
    entry.change = static_cast<Change::Kind>(change - conformance::change_names.begin());
    entry.note = in.at("note");
  }
  return entry;
}

} // namespace

std::string report_json(const Report& report) {
  constexpr std::string_view standings[] = {"clean", "failing", "incomplete"};
  Json out{{"format", results_format_version},
           {"ravel", ravel_version()},
           {"standing", standings[static_cast<size_t>(report.standing())]},
           {"runs", report.runs},
           {"gaps", report.gaps},
           {"history", report.history},
           {"known_issues", report.issues},
           {"findings", Json::array()}};
  for (const Entry& entry : report.entries)
    out["findings"].push_back(entry_json(entry));
  for (const Headlines& group : headlines(report)) {
    Json& list = out["headlines"][group.key] = Json::array();
    for (const Headline& line : group.lines)
      list.push_back({{line.is_finding ? "finding" : "case", line.name}, {"detail", line.detail}});
  }
  return json_text(out);
}

Result<Report> read_report_json(const Path& folder) {
  Report report;
  RAVEL_TRY(read_results(folder / report_file, [&](const Json& in) {
    in.at("runs").get_to(report.runs);
    in.at("gaps").get_to(report.gaps);
    in.at("history").get_to(report.history);
    report.issues = in.value("known_issues", report.issues);
    for (const Json& entry : in.at("findings"))
      if (entry.at("origin") != "counted")
        report.entries.push_back(read_entry(entry, folder));
  }));
  return report;
}

} // namespace ravel::harness::report
