#include "harness/report/attention.h"
#include "harness/report/finding_text.h"
#include "harness/report/page.h"
#include "harness/report/page_parts.h"
#include "ir/oracle_choice.h"
#include "support/text.h"

namespace ravel::harness::report {
namespace {

using conformance::TestResult;

/// These limits keep a page quick to open. The files beside it are whole.
constexpr size_t max_listing_bytes = 32 << 10;
constexpr size_t max_picture_bytes = 256 << 10;
constexpr size_t max_signature_bytes = 2 << 10;
/// A page takes no more cards once it has this many, or this many bytes of them.
constexpr size_t max_cards = 50;
constexpr size_t max_card_bytes = 1 << 20;

Html listing(const Entry& entry, const Path& folder, std::string_view root, const std::string& file,
             std::string_view title, bool open) {
  const auto text = file.empty() ? error("none") : read_file(folder / entry.folder() / file);
  if (!text)
    return {};
  Html body = copyable(*text);
  if (text->contains('\0'))
    body = html("<p>The file is binary.</p>");
  else if (text->size() > max_listing_bytes)
    body = html("<pre>\n{}</pre><p>The rest is in the file.</p>", clipped(*text, max_listing_bytes));
  return html("<details{}><summary>{} <a href='{}{}'>{}</a></summary>{}</details>", open ? " open" : "", title, root,
              percent_encode((entry.folder() / file).string()), file, body);
}

/// The drawing of a finding's graph. It is embedded as an image, in which no script runs.
Html picture(const Entry& entry, const Path& folder) {
  const auto drawing = read_file(folder / entry.folder() / "cfg.svg");
  if (!drawing || drawing->size() > max_picture_bytes)
    return html("<p class='dim'>There is no picture of the graph. It needs Graphviz, and a small case.</p>");
  return html("<figure><div><img alt='The control-flow graph' src='data:image/svg+xml,{}'></div>"
              "<figcaption>{}</figcaption></figure>",
              percent_encode(*drawing), entry.finding.outcome.lane ? "The failing lane's path is red. " : "");
}

Html facts(const Entry& entry, const Report& report, std::string_view root) {
  const Finding& finding = entry.finding;
  Html list;
  const auto add = [&](std::string_view name, const Html& value) {
    if (!value.empty())
      list += html("<dt>{}</dt><dd>{}</dd>", name, value);
  };
  if (finding_name(finding) != finding.signature)
    add("Signature", html("{}", clipped(finding.signature, max_signature_bytes)));
  add("Version", html("{}", finding.version));
  add("Settings", html("<code>{}</code>", to_string(finding.selection.choice)));
  add(finding.outcome.exact_blame ? "First wrong after" : "In the stage", html("{}", finding.outcome.blame));
  add("Known issue", html("{}", finding.known_issue));
  if (const auto note = report.issues.find(finding.known_issue); note != report.issues.end())
    add("Its summary", html("{}", note->second.summary));
  if (finding.from_source)
    add("From source", html("{}", clipped(finding.from_source->in_words(), max_signature_bytes)));
  add("Since the baseline", html("{}", entry.note));
  if (entry.origin == Entry::Origin::Extra)
    add("Extra", html("No summary of these runs lists it."));
  for (const std::string& issue : entry.finding.resembles)
    add("Resembles", html("The known issue {}, but was not shown to be that.", issue));
  Html cases;
  std::map<std::string, uint64_t> tests;
  for (const TestResult& test : report.conformance ? report.conformance->tests : std::span<const TestResult>())
    if (test.finding == finding.id && tests[test.case_name]++ == 0)
      cases += html("<a href='{}#{}'>{}</a> ", root.empty() ? "" : "../index.html", case_anchor(test.case_name),
                    test.case_name);
  add("Conformance cases", cases);
  std::map<std::string, Html> trials;
  for (const Trial& trial : finding.trials)
    trials[trial.result] += chip(trial.result == "pass" ? "good" : trial.result == "fail" ? "bad" : "", trial.change);
  for (const auto& [result, changes] : trials)
    add(result == "fail" ? "Also fails with" : result == "pass" ? "Passes with" : "Other: " + result, changes);
  return html("<dl class='facts'>{}</dl>", list);
}

std::string_view colour_of(const Entry& entry) {
  if (entry.change == Change::Kind::Fixed)
    return "good";
  if (entry.change == Change::Kind::Broke)
    return "bad";
  return entry.needs_attention() ? (entry.finding.internal() ? "bad" : "warn") : "";
}

/// The finding's status and marks, its name, and its figures.
Html heading(const Entry& entry, const Html& name) {
  Html chips = chip(colour_of(entry), entry.status());
  for (const std::string& mark : finding_marks(entry))
    chips += chip("", mark);
  return html("{}{}<small>{} · {}</small>", chips, name, join(finding_figures(entry), " · "), entry.finding.id);
}

/// The source that shows a finding, with its command and its attachments.
Html source_listings(const Entry& entry, const Path& folder, std::string_view root) {
  const FromSource& source = *entry.finding.from_source;
  Html body = listing(entry, folder, root, source.reproducer_file, "Source that shows it", true);
  body += copyable(clipped(source.command, max_listing_bytes));
  for (const std::string& file : source.attachments)
    body += listing(entry, folder, root, file, "Attachment", false);
  return body;
}

/// `root` is the relative path from the card's page to the report's folder.
Html finding_card(const Entry& entry, const Report& report, const Path& folder, std::string_view root) {
  const Finding& finding = entry.finding;
  Html files = listing(entry, folder, root, finding.reduced_file, "Reduced case", !finding.shows_from_source());
  files += listing(entry, folder, root, finding.reproducer_file, "Reproducer without Ravel", false);
  files += listing(entry, folder, root, "passing.rvl", "Nearest case that passes", false);
  files += listing(entry, folder, root, "report.md", "Report for the tracker", false);
  return html("<details class='card' id='{}'><summary>{}</summary>\n"
              "{}{}{}{}<div class='columns'><div>{}</div>{}</div></details>\n",
              finding_anchor(finding.id), heading(entry, html("<b>{}</b>", finding_name(finding))),
              finding.shows_from_source() ? source_listings(entry, folder, root) : Html(),
              what_went_wrong(finding.outcome, max_listing_bytes), copyable(replay_command(finding, entry.folder())),
              facts(entry, report, root), files, picture(entry, folder));
}

} // namespace

Path further_page(size_t number) { return Path(further_pages_folder) / fmt::format("{}.html", number); }

std::string Cards::link(const std::string& id) const {
  const auto page = page_of.find(id);
  return fmt::format("{}#{}", page == page_of.end() || page->second == 0 ? "" : further_page(page->second).string(),
                     finding_anchor(id));
}

Cards finding_cards(const Report& report, const Path& folder) {
  Cards cards{{Html()}};
  size_t on_this_page = 0;
  const auto add = [&](const Entry& entry) {
    if (on_this_page == max_cards || cards.pages.back().markup.size() >= max_card_bytes ||
        (entry.is_known() && cards.pages.size() == 1)) {
      cards.pages.emplace_back();
      on_this_page = 0;
    }
    ++on_this_page;
    cards.page_of[entry.finding.id] = cards.pages.size() - 1;
    cards.pages.back() += finding_card(entry, report, folder, cards.pages.size() == 1 ? "" : "../");
  };
  for (const Concern& concern : concerns(report))
    for (const Entry* entry : concern.findings)
      add(*entry);
  for (const Entry& entry : report.entries)
    if (entry.is_known())
      add(entry);
  return cards;
}

Html finding_list(const Report& report, const Cards& cards) {
  Html rows;
  size_t count = 0;
  for (const Concern& concern : concerns(report))
    for (const Entry* entry : concern.findings)
      if (const Finding& finding = entry->finding; cards.page_of.at(finding.id) > 0) {
        rows += html("<p class='row'>{}</p>\n",
                     heading(*entry, html("<a href='{}'>{}</a>", cards.link(finding.id), finding_name(finding))));
        ++count;
      }
  if (count > 0)
    rows = html("<details class='fold'><summary>{}</summary>\n{}</details>", counted(count, "more finding"), rows);
  return cards.pages[0].empty() ? Html() : html("<div class='cards'>{}{}</div>", cards.pages[0], rows);
}

} // namespace ravel::harness::report
