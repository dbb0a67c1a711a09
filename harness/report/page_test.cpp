#include "harness/report/page.h"
#include "harness/report/summary.h"
#include "support/json.h"
#include "support/process.h"

#include <gmock/gmock.h>

namespace ravel::harness::report {
namespace {

using conformance::Status;
using ::testing::HasSubstr;
using ::testing::Not;

/// This text would act in HTML, in an attribute, in Markdown and in a shell, and it has no slash, so it can name a
/// file.
const std::string hostile =
    "'\"><img id=planted src=x onerror=alert(1)>&lt;![a](b)|`$(touch planted)`;" + std::string(100, 'w');
const std::string hostile_lines = hostile + "\n</pre></script>\n```\n# planted\n";

/// A report with that text wherever text can come from a tool or a file.
class HostileReport : public ::testing::Test {
protected:
  void SetUp() override {
    oracles::Outcome outcome = oracles::fail(oracles::Kind::WrongResult, hostile_lines, hostile_lines);
    outcome.facts.traces = {{{.value = 1}, {.value = 2}}, {{.value = 1}, {.value = 3}}};
    const Finding finding{.id = hostile,
                          .signature = hostile_lines,
                          .selection = {{hostile, {{"command", hostile_lines}}}, {.paths = {{"llvm", hostile}}}},
                          .version = hostile,
                          .outcome = outcome,
                          .reduced_file = hostile + ".rvl",
                          .trials = {{hostile, hostile}},
                          .has_unsafe_setting = true};
    const Path files = folder_.path() / finding.folder();
    ASSERT_TRUE(make_folders(files));
    ASSERT_TRUE(write_file(files / finding.reduced_file, "\n" + hostile_lines));
    ASSERT_TRUE(write_file(files / "cfg.svg", "<svg xmlns='http://www.w3.org/2000/svg' id='planted' width='900' "
                                              "height='9'><script>alert(1)</script></svg>"));

    Ledger ledger{.configuration = {hostile}, .findings = {{hostile, {finding}}}};
    ledger.oracles[hostile] = {
        .version = hostile, .target_seconds = 1, .skip_reasons = {{hostile, 1}}, .by_setting = {{hostile, {}}}};
    conformance::Results results{.filters = {hostile},
                                 .versions = {{hostile, hostile}},
                                 .missing = {{hostile, hostile}},
                                 .tests = {{hostile, hostile, "", Status::NewFailure, outcome, false, "", hostile},
                                           {"known", hostile, "", Status::KnownFailure, outcome, false, hostile}}};
    report_ = {.runs = {hostile},
               .campaign = ledger,
               .conformance = results,
               .entries = {{.finding = finding, .note = hostile}},
               .gaps = {hostile_lines},
               .history = {{hostile}, {hostile, 1}},
               .issues = {{hostile, {hostile_lines, "https://example.org/" + hostile}}}};
  }

  TemporaryFolder folder_ = TemporaryFolder::create().value();
  Report report_;
};

TEST_F(HostileReport, StaysTextInHtml) {
  const std::string text = pages(report_, folder_.path()).at("index.html");
  EXPECT_THAT(text, HasSubstr("&#39;&#34;&#62;&#60;img id=planted"));
  for (const char* markup : {"<img id", "'\"><", "</pre></script>", "id='planted'", "&lt;"})
    EXPECT_THAT(text, Not(HasSubstr(markup)));
}

TEST_F(HostileReport, StaysTextInMarkdown) {
  std::string text = markdown_summary(report_);
  // The commands hold three backticks, so their fence has four.
  const size_t fence = text.find("\n````sh\n");
  ASSERT_NE(fence, std::string::npos);
  text.erase(fence, text.find("\n````\n") - fence);
  EXPECT_THAT(text, HasSubstr("\\<img id=planted"));
  for (const char* markup : {"><img", "![a]", ")|", "\n# planted", "\n```\n"})
    EXPECT_THAT(text, Not(HasSubstr(markup)));
}

TEST_F(HostileReport, WorksInANarrowBrowserAndItsCommandsStayWords) {
  // The added script uses the page as a reader would, and then puts what it saw in the page's place.
  const Path file = folder_.path() / "index.html";
  ASSERT_TRUE(write_file(file, pages(report_, folder_.path()).at("index.html") + R"(<script>
    addEventListener("load", () => {
      const all = (selector) => [...document.querySelectorAll(selector)];
      const card = all(".card")[0], filter = all("input")[0], seen = {};
      const shows = (text) => (filter.value = text, filter.oninput(), !card.hidden);
      seen.filtered = [shows("NEW wrong-result"), shows("absent")];
      all(".box a")[0].click();
      seen.opened = card.open && !card.hidden;
      all("details").forEach((part) => (part.open = true));
      seen.copied = [];
      navigator.clipboard.writeText = async (text) => seen.copied.push(text);
      all("button").forEach((button) => button.click());
      seen.planted = all("#planted").length;
      seen.marked = all("#findings mark").map((mark) => mark.textContent);
      seen.pictures = all("img").map((image) => image.naturalWidth);
      seen.broken_links = all("a[href^='#']").filter((link) => !document.getElementById(link.hash.slice(1))).length;
      seen.overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
      seen.width = innerWidth;
      document.documentElement.innerHTML = "<body><xmp>";
      all("xmp")[0].textContent = JSON.stringify(seen);
    });</script>)"));
  const auto browser =
      run_command({{"chromium-headless-shell", "--no-sandbox", "--disable-gpu", "--window-size=360,800",
                    "--user-data-dir=" + (folder_.path() / "profile").string(), "--dump-dom", file}});
  if (!browser)
    GTEST_SKIP() << browser.error().message;
  const std::string& dump = browser->output;
  ASSERT_THAT(dump, HasSubstr("<xmp>{")) << browser->errors;
  const size_t start = dump.find('{');
  Json seen = Json::parse(dump.substr(start, dump.rfind('}') + 1 - start));
  const std::vector<std::string> copied = seen["copied"];
  seen.erase("copied");
  EXPECT_EQ(seen, Json({{"filtered", {true, false}},
                        {"opened", true},
                        {"planted", 0},
                        {"marked", {"emit 2", "emit 3"}},
                        {"pictures", {900}},
                        {"broken_links", 0},
                        {"overflow", 0},
                        {"width", 360}}));

  ASSERT_EQ(copied.size(), 4U);
  EXPECT_EQ(copied[1], "\n" + hostile_lines);
  const auto words =
      run_command({{"sh", "-c", "cd \"$0\"; ravel() { printf '[%s]' \"$@\"; }; " + copied[0], folder_.path()}});
  EXPECT_EQ(words.value().output, fmt::format("[check][findings/{0}/{0}.rvl][--oracle][{0}:command={1}][--llvm][{0}]",
                                              hostile, hostile_lines));
}

} // namespace
} // namespace ravel::harness::report
