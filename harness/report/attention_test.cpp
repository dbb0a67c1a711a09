#include "harness/report/attention.h"
#include "harness/report/html.h"
#include "harness/report/page.h"
#include "harness/report/summary.h"
#include "harness/report/time_spent.h"

#include <gmock/gmock.h>

namespace ravel::harness::report {
namespace {

using conformance::Status;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Entry entry(const std::string& id, std::optional<Change::Kind> change = {}, const std::string& issue = {}) {
  return {.finding = {.id = id,
                      .signature = "signature of " + id,
                      .selection = {{"toy"}},
                      .outcome = oracles::fail(oracles::Kind::Crash, std::string(2000, 'm')),
                      .known_issue = issue,
                      .reduced_file = "reduced.rvl"},
          .hits = 2,
          .change = change};
}

/// A night with something of every kind.
Report night() {
  using enum Change::Kind;
  Report report{.campaign = Ledger{.dropped_known_issues = {"dropped-one", "dropped-two"}},
                .entries = {entry("known", {}, "linked"), entry("mended", Fixed), entry("old", StillFails),
                            entry("fresh"), entry("back", Broke, "linked"), entry("lost", NotReplayed), entry("own"),
                            entry("shared")},
                .gaps = {"toy left 2 failure(s) unexamined"},
                .issues = {{"linked", {"It loses a phi.", "https://example.org/pull/1"}}}};
  report.entries[6].finding.outcome.verdict = oracles::Verdict::Internal;
  report.entries[7].finding.on_baseline = OnBaseline::FailsAlike;
  report.campaign->oracles["toy"] = {
      .target_seconds = 600, .harness_seconds = 60, .triage_seconds = 90, .blame_seconds = 5};
  report.campaign->oracles["quick"] = {.target_seconds = 250};
  report.sort();
  return report;
}

std::string first_page(const Report& report) { return pages(report, "absent").at("index.html"); }

TEST(Attention, EveryFormOpensWithWhatIsMostPressing) {
  for (const std::string& text : {first_page(night()), markdown_summary(night())}) {
    size_t place = 0;
    for (const char* next : {"4 findings need attention, and the results are incomplete", "unexamined",
                             "signature of own", "signature of back", "signature of fresh", "signature of old",
                             "signature of lost", "signature of shared", "signature of mended", "It loses a phi."}) {
      ASSERT_THAT(text, HasSubstr(next));
      EXPECT_GT(text.find(next), place) << next;
      place = text.find(next);
    }
  }
}

TEST(Attention, NamesAConformanceCaseThatStillFails) {
  Report report{.conformance = conformance::Results{.tests = {{"a", "toy", "", Status::NewFailure},
                                                              {"b", "toy", "", Status::NewFailure}},
                                                    .changes = {{Change::Kind::Broke, "a@toy"}}},
                .compared = true};
  std::vector<std::string> named;
  for (const Concern& concern : concerns(report))
    for (const Headline& line : concern.cases)
      named.push_back(concern.key + " " + line.name);
  EXPECT_THAT(named, ElementsAre("broke a", "open b"));
}

TEST(Attention, FoldsTheKnownCausesAndCountsTheDroppedOnes) {
  const std::string page = first_page(night());
  EXPECT_THAT(page, HasSubstr("<details class='fold'><summary>1 known cause, with 2 failures</summary><table"));
  EXPECT_THAT(page, HasSubstr("It loses a phi. <a href='https://example.org/pull/1'"));
  const std::string summary = markdown_summary(night());
  EXPECT_THAT(summary, HasSubstr("<details><summary>1 known cause</summary>"));
  EXPECT_THAT(summary, HasSubstr("| linked | It loses a phi. | <https://example.org/pull/1> | 2 | 0 |"));
  for (const std::string& text : {page, summary}) {
    EXPECT_THAT(text, HasSubstr("2 known issues do not show on these tools"));
    EXPECT_THAT(text, Not(HasSubstr("dropped-one")));
    EXPECT_THAT(text, Not(HasSubstr("signature of known")));
  }
}

TEST(Attention, LinksOnlyToTheWeb) {
  for (const char* upstream : {"javascript:alert(1)", "file:///notes", "//example.org", "not yet reported",
                               "https://example.org/' onclick='x", "https://example.org/>|", " https://example.org"}) {
    Report report = night();
    report.issues["linked"].upstream = upstream;
    EXPECT_THAT(first_page(report), HasSubstr("It loses a phi. " + escape(upstream))) << upstream;
    EXPECT_THAT(markdown_summary(report), Not(HasSubstr("| <"))) << upstream;
  }
}

TEST(Attention, SaysWhereTheTimeWent) {
  Report report = night();
  using Row = std::vector<std::string>;
  EXPECT_THAT(time_table(report), ElementsAre(Row{"Oracle", "Target", "Harness", "Blame", "Triage", "Share"},
                                              Row{"toy", "10 min", "60 s", "5.0 s", "90 s", "75%"},
                                              Row{"quick", "4 min", "0.0 s", "0.0 s", "0.0 s", "25%"},
                                              Row{"all", "14 min", "60 s", "5.0 s", "90 s", "100%"}));
  EXPECT_THAT(first_page(report), HasSubstr("<td>10 min</td><td>60 s</td><td>5.0 s</td><td>90 s</td><td>75%</td>"));
  EXPECT_THAT(markdown_summary(report), HasSubstr("| toy | 10 min | 60 s | 5.0 s | 90 s | 75% |"));
  report.campaign.reset();
  EXPECT_TRUE(time_table(report).empty());
  report.conformance = {
      .tests = {{.configuration = "toy:opt=1", .seconds = 2}, {.configuration = "toy", .seconds = 1}}};
  EXPECT_THAT(time_table(report).at(1), ElementsAre("toy", "3.0 s", "100%"));
}

TEST(Attention, APageOfThousandsOfFindingsIsSmallAndLeadsToEach) {
  Report report;
  for (int n = 0; n < 3000; ++n)
    report.entries.push_back(entry(fmt::format("f{:04}", n), {}, n % 10 == 0 ? fmt::format("issue-{}", n % 70) : ""));
  report.sort();
  const std::map<Path, std::string> files = pages(report, "absent");
  std::set<std::string> cards;
  for (const auto& [file, text] : files) {
    EXPECT_LT(text.size(), 2U << 20) << file;
    const std::string start = "<details class='card' id='";
    for (size_t at = 0; (at = text.find(start, at)) != std::string::npos;) {
      at += start.size();
      const std::string anchor = text.substr(at, text.find('\'', at) - at);
      EXPECT_TRUE(cards.insert(anchor).second) << anchor;
      if (file != "index.html")
        ASSERT_TRUE(files.at("index.html").contains(fmt::format("href='{}#{}'", file.string(), anchor))) << anchor;
    }
  }
  EXPECT_EQ(cards.size(), 3000U);
}

} // namespace
} // namespace ravel::harness::report
