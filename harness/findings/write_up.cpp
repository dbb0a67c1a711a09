#include "harness/findings/write_up.h"

#include "harness/findings/markdown.h"
#include "harness/findings/title.h"
#include "ir/oracle_choice.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

// Trackers refuse a report of more than 64 KiB.
constexpr size_t max_reproducer_bytes = 16'000;
constexpr size_t max_listing_bytes = 9'000;
constexpr size_t max_output_bytes = 3'000;

constexpr std::string_view flaky_note = "The failure is flaky: it shows in only some runs of the same input.\n\n";

std::string excerpt(std::string_view text, size_t limit, std::string_view language = {}) {
  if (text.size() <= limit)
    return markdown::block(text, language);
  return markdown::block(fmt::format("{}\n[cut]", text.substr(0, std::min(text.rfind('\n', limit), limit))), language);
}

/// The language of a file, as a Markdown code block names it.
std::string_view language_of(std::string_view file_name) {
  constexpr std::pair<std::string_view, std::string_view> languages[] = {
      {".ll", "llvm"}, {".cl", "c"}, {".comp", "glsl"}};
  for (const auto& [ending, language] : languages)
    if (file_name.ends_with(ending))
      return language;
  return {};
}

std::string quoted_file(std::string_view file_name, std::string_view text) {
  const std::string name = markdown::text(file_name);
  if (text.contains('\0'))
    return fmt::format("It needs the binary file {}.\n", name);
  if (text.size() > max_reproducer_bytes)
    return fmt::format("It needs the attached file {}, which is too long to quote.\n", name);
  return fmt::format("{}:\n\n{}", name, markdown::block(text, language_of(file_name)));
}

std::string notes(const FindingFiles& files) {
  const Finding& finding = files.finding;
  std::string text;
  if (finding.internal())
    text += "**This is a fault in Ravel itself. Report it to Ravel, not upstream.**\n\n";
  if (!finding.is_new())
    text += fmt::format("This matches the known issue {}.\n\n", markdown::text(finding.known_issue));
  if (files.borrowed)
    text += "That was shown without reducing it, so the case below is that issue's own reproducer.\n\n";
  for (const std::string& issue : finding.resembles)
    text += fmt::format("It resembles the known issue {}, but was not shown to be that.\n\n", markdown::text(issue));
  if (finding.flaky)
    text += flaky_note;
  if (!finding.fully_reduced)
    text += "The input is not fully reduced.\n\n";
  constexpr std::string_view on_baseline[] = {"", "It passes on the baseline build.\n\n",
                                              "It fails in the same way on the baseline build.\n\n",
                                              "On the baseline build it fails in another way, or is not decided.\n\n"};
  text += on_baseline[static_cast<size_t>(finding.on_baseline)];
  return text;
}

std::string opening(const Finding& finding) {
  const oracles::Outcome& outcome = finding.outcome;
  const std::string blame = markdown::text(outcome.blame);
  std::string text = fmt::format("This is on {}.", markdown::text(finding.version));
  std::vector<std::string> unaffected;
  for (const Trial& trial : finding.trials)
    if (trial.other_release && trial.result == "pass")
      unaffected.push_back(trial.change);
  if (!unaffected.empty())
    text += fmt::format(" It does not show on {}.", markdown::text(join(unaffected, ", ")));
  // There are no passes to tell apart in a validator or a driver.
  if (outcome.kind == oracles::Kind::VerdictMismatch || outcome.blame == "driver")
    return text + '\n';
  if (!outcome.facts.suspects.empty())
    return text +
           fmt::format(" It may be the fault of any of {}.\n", markdown::text(join(outcome.facts.suspects, ", ")));
  if (!outcome.exact_blame)
    return text + fmt::format(" The evidence points to {}, but is not exact.\n", blame);
  return text + fmt::format(" It first shows {} {}.\n",
                            outcome.kind == oracles::Kind::Crash || outcome.timed_out ? "in" : "after", blame);
}

std::string to_reproduce(const oracles::Reproducer& reproducer) {
  std::string text = "\n## To reproduce\n\n" + markdown::block(reproducer.command, "sh") + '\n';
  const auto& run = reproducer.run;
  if (!run)
    text +=
        "That command was not run where this was found. The actual result below is from the fuzzer's own check.\n\n";
  else if (!run->failed)
    text += "That command does not fail by itself, so its output has to be read.\n\n";
  else
    text += "It fails while the bug is there" +
            (trim(run->output).empty() ? ".\n\n" : ":\n\n" + excerpt(run->output, max_output_bytes) + '\n');
  for (const oracles::Attachment& attachment : reproducer.attachments)
    text += fmt::format("Attached: {}.\n\n", markdown::text(attachment.file_name));
  return text + quoted_file(reproducer.file_name, reproducer.text);
}

std::string expected_and_actual(const FindingFiles& files) {
  const oracles::Outcome& outcome = files.shown.value_or(files.finding.outcome);
  constexpr std::string_view expectations[] = {
      "The compiled program should give the input's own result, and gives another:",
      "The input's result is defined, but in the compiled program poison or an undefined value reaches it:",
      "The input ends on these values, but the compiled program does not:",
      "The input is defined on these values, but the compiled program faults or uses an undefined value:",
      "The input frees all that it takes, but the compiled program does not:",
      "The input is valid, so nothing should crash:",
      "The input is valid, so the output should be too:",
      "The verdict should be the specification's:"};
  const std::string_view expected = outcome.timed_out ? "The tool should finish at once on so small an input:"
                                                      : expectations[std::to_underlying(outcome.kind)];
  // The command's own output has a crash's stack.
  const bool is_told = outcome.kind == oracles::Kind::Crash && files.reproducer && files.reproducer->run &&
                       files.reproducer->run->failed;
  return fmt::format("\n## Expected and actual\n\n{}\n\n{}", expected,
                     excerpt(trim(outcome.message + '\n' + (is_told ? "" : explanation(outcome))), max_output_bytes));
}

std::string exhibit(const oracles::Exhibit& shown) {
  const std::string body = markdown::prose(shown.prose) +
                           (shown.listing.empty() ? "" : excerpt(shown.listing, max_listing_bytes, shown.language));
  return '\n' + (shown.folded ? markdown::folded(shown.title, body)
                              : fmt::format("## {}\n\n{}", markdown::text(shown.title), body));
}

std::string validity(const FindingFiles& files) {
  if (!files.reproducer || files.reproducer->validity.empty())
    return {};
  const bool is_verdict = files.finding.outcome.kind == oracles::Kind::VerdictMismatch;
  std::string text = fmt::format("\n## {}\n\n{}", is_verdict ? "The rule" : "Why the input is valid",
                                 markdown::prose(files.reproducer->validity));
  if (!is_verdict)
    for (const std::string_view rule : rules_for_shapes(files))
      text += "- " + std::string(trim(markdown::prose(rule))) + '\n';
  return text;
}

/// One row for each result, with all the changes that give it.
std::string trial_table(std::span<const Trial> trials) {
  std::vector<std::pair<std::string, std::vector<std::string>>> rows;
  for (const Trial& trial : trials) {
    const std::string result = trial.result == "fail"               ? "Fails in the same way"
                               : trial.result == "pass"             ? "Passes"
                               : trial.result == "fail differently" ? "Fails in another way: " + trial.how
                                                                    : "Not checked: " + trial.how;
    auto row = std::ranges::find_if(rows, [&](const auto& other) { return other.first == result; });
    if (row == rows.end())
      row = rows.insert(row, {result, {}});
    row->second.push_back(trial.change);
  }
  std::string text = "| With | Result |\n|---|---|\n";
  for (const auto& [result, changes] : rows)
    text += fmt::format("| {} | {} |\n", markdown::text(join(changes, ", ")), markdown::text(result.substr(0, 200)));
  return text;
}

std::string elsewhere(std::span<const Trial> trials) {
  std::string text;
  for (const bool releases : {true, false}) {
    std::vector<Trial> some;
    std::ranges::copy_if(trials, std::back_inserter(some),
                         [&](const Trial& trial) { return trial.other_release == releases; });
    if (!some.empty())
      text += '\n' + trial_table(some);
  }
  return text.empty()
             ? text
             : "\n## Where it passes and fails\n\nEach was compiled and checked again, with one thing changed.\n" +
                   text;
}

std::string ravels_own(const FindingFiles& files) {
  const Finding& finding = files.finding;
  std::string text = fmt::format("Settings: {}\n\n", markdown::text(to_string(finding.selection.choice)));
  if (finding.selection.choice.name != user_predicate_name) {
    Finding anywhere = finding;
    anywhere.selection.tools = {};
    for (const Path file : finding.selection.tools.target_files)
      anywhere.selection.tools.target_files.push_back(file.filename());
    text += markdown::block(replay_command(anywhere, {}), "sh") + '\n';
  }
  if (files.reduced.format == oracles::Format::Case)
    text +=
        fmt::format("{}:\n\n{}", markdown::text(finding.reduced_file), excerpt(files.reduced.bytes, max_listing_bytes));
  return '\n' + markdown::folded(fmt::format("Found and reduced by the fuzzer Ravel {}", ravel_version()), text);
}

/// All that a maintainer reads after the opening.
std::string evidence(const FindingFiles& files) {
  std::string text = files.reproducer ? to_reproduce(*files.reproducer) : "";
  text += expected_and_actual(files);
  if (files.reproducer)
    for (const oracles::Exhibit& shown : files.reproducer->exhibits)
      text += exhibit(shown);
  return text + validity(files) + elsewhere(files.shown ? files.shown_trials : files.finding.trials);
}

std::string heading(const FindingFiles& files) {
  return fmt::format("# {}\n\n{}", markdown::text(files.finding.title), notes(files));
}

std::string first_found(const Finding& finding) {
  const std::string file = finding.reproducer_file.empty() ? finding.reduced_file : finding.reproducer_file;
  return fmt::format(
      "\n## How it was found\n\nIt first showed on {}, which no front end wrote. {} is the report of that.\n",
      markdown::text(file), markdown::text(as_found_file));
}

std::string source_trial(const Finding& finding) {
  return finding.from_source ? markdown::text(finding.from_source->in_words()) : "";
}

/// All that follows the heading, for a finding that does not show from source.
std::string body(const FindingFiles& files) {
  const std::string tried = source_trial(files.finding);
  return opening(files.finding) + (tried.empty() ? "" : '\n' + tried + '\n') + evidence(files) + ravels_own(files);
}

std::string body_from_source(const FindingFiles& files) {
  const FindingFiles& source = *files.source;
  return opening(source.finding) + evidence(source) + first_found(files.finding) + ravels_own(source);
}

bool is_source(const InputFile& file) {
  return file.format == oracles::Format::OpenCl || file.format == oracles::Format::Glsl;
}

/// Says that a finding starts from source. It quotes that, if the reproducer is what a front end made of it.
std::string source_note(const FindingFiles& files) {
  std::string note = "It shows from ordinary source, through a default pipeline.\n\n";
  if (!is_source(files.reduced) || files.finding.reproducer_file.ends_with(extension(files.reduced.format)))
    return note;
  return note + quoted_file(files.finding.reduced_file, files.reduced.bytes) + '\n';
}

std::string about(const triage::KnownIssue& issue, const std::string& key) {
  return issue.about.contains(key) ? issue.about.at(key) : "";
}

/// Markdown's escapes would break a link, so one that needs none stands as it is.
std::string link_or_prose(const std::string& words) {
  const auto is_plain = [](char c) { return c > ' ' && c <= '~' && c != '<' && c != '>'; };
  return words.starts_with("https://") && std::ranges::all_of(words, is_plain) ? '<' + words + '>'
                                                                               : markdown::prose(words);
}

/// The record's summary, and then a list of its other notes.
std::string record(const triage::KnownIssue& issue) {
  const std::pair<std::string_view, std::string> items[] = {
      {"Part", markdown::prose(about(issue, "part"))},   {"Symptom", markdown::prose(about(issue, "effect"))},
      {"Seen on", markdown::prose(issue.versions)},      {"Evidence", markdown::prose(about(issue, "evidence"))},
      {"Upstream", link_or_prose(issue.upstream)},       {"A related thread", link_or_prose(about(issue, "related"))},
      {"Name in Ravel's list", markdown::text(issue.id)}};
  std::string text = markdown::prose(issue.summary);
  for (const auto& [label, words] : items)
    if (!trim(words).empty())
      text += fmt::format("- {}: {}\n", label, trim(words));
  return text + '\n';
}

} // namespace

std::string write_up_as_found(const FindingFiles& files) {
  return heading(files) + opening(files.finding) + evidence(files) + ravels_own(files);
}

std::string write_up(const FindingFiles& files) {
  return heading(files) + (files.source ? source_trial(files.finding) + "\n\n" + body_from_source(files) : body(files));
}

std::string write_up_known(const FindingFiles& files, const triage::KnownIssue& issue) {
  const FindingFiles& first = files.source ? *files.source : files;
  std::string title = markdown::text(first.finding.title);
  // A title tells bugs apart by a tool's message or by a case's shapes. Wrong code from any other file has neither.
  if (first.reduced.format != oracles::Format::Case && triage::is_wrong_code(first.finding.outcome))
    title += ". " + first_line(markdown::prose(issue.summary.substr(0, issue.summary.find(". "))));
  std::string text = fmt::format("# {}\n\n{}", title, record(issue));
  if (issue.symptoms.empty())
    text += "The record gives no way to recognise this bug, so any failure of its file was taken for it.\n\n";
  if (first.finding.flaky)
    text += flaky_note;
  if (files.source)
    return text + source_note(first) + body_from_source(files);
  return text + (is_source(files.reduced) ? source_note(files) : "") + body(files);
}

std::string write_up_record(const triage::KnownIssue& issue, const std::optional<InputFile>& file,
                            std::span<const std::string> tried) {
  std::string text = fmt::format("# {}\n\n{}", markdown::text(issue.id), record(issue));
  text += "This report comes from the record alone. The failure was not seen where it was written";
  text += tried.empty() ? ", since the record has no file that Ravel can check.\n" : ":\n\n";
  for (const std::string& line : tried)
    text += fmt::format("- {}\n", markdown::text(line));
  return file ? text + "\n## To reproduce\n\n" + quoted_file(file->name, file->bytes) : text;
}

} // namespace ravel::harness
