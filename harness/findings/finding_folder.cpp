#include "harness/findings/finding_folder.h"

#include "harness/findings/finding_json.h"
#include "harness/findings/picture.h"
#include "harness/findings/write_up.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "oracles/triage/fingerprint.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace ravel::harness {
namespace {

/// Laying out more blocks takes Graphviz minutes, and nobody reads the result.
constexpr size_t max_drawn_blocks = 100;

/// A case is stored with the oracle line that replays it.
Result<std::string> stored_form(const InputFile& input, const ir::OracleChoice& choice) {
  if (input.format != oracles::Format::Case)
    return input.bytes;
  RAVEL_LET(subject, ir::parse_case(input.bytes));
  if (choice.name != user_predicate_name)
    subject.oracle = choice;
  return print(subject);
}

Result<> write_picture(const FindingFiles& files, const Path& folder) {
  if (files.reduced.format != oracles::Format::Case)
    return {};
  RAVEL_LET(subject, ir::parse_case(files.reduced.bytes));
  const std::optional<std::string> graph = failure_to_dot(subject, files.finding.outcome, max_drawn_blocks);
  if (!graph)
    return {};
  RAVEL_TRY(write_file(folder / "cfg.dot", *graph));
  // Graphviz is optional.
  const auto drawn = run_command({{"dot", "-Tsvg"}, *graph});
  return drawn && drawn->succeeded() ? write_file(folder / "cfg.svg", drawn->output) : Result<>();
}

Result<> write_reproducer(const FindingFiles& files, const Path& folder) {
  if (!files.reproducer)
    return {};
  for (const oracles::Attachment& attachment : files.reproducer->attachments)
    RAVEL_TRY(write_file(folder / attachment.file_name, attachment.text));
  return write_file(folder / files.finding.reproducer_file, files.reproducer->text);
}

Result<> write_source(const FindingFiles& files, const Path& folder) {
  const FindingFiles& source = *files.source;
  RAVEL_LET(text, stored_form(source.reduced, source.finding.selection.choice));
  RAVEL_TRY(write_file(folder / source.finding.reduced_file, text));
  RAVEL_TRY(write_reproducer(source, folder));
  return write_file(folder / as_found_file, write_up_as_found(files));
}

Result<> write_record(const Finding& finding, const Path& folder) {
  Json record = finding;
  record["format"] = results_format_version;
  return write_file(folder / "finding.json", json_text(record));
}

Result<> add_case(const Path& folder, const std::string& text, const oracles::Outcome& outcome) {
  RAVEL_LET(finding, read_finding(folder));
  const auto name_of = [](const std::string& bytes) {
    const std::optional<ir::Case> subject = InputFile{.bytes = bytes}.parsed_case();
    return subject ? fmt::format("variant-{:08x}.rvl", triage::fingerprint(subject->program) >> 32) : "";
  };
  const std::string file = name_of(text);
  if (file.empty() || file == name_of(read_file(folder / finding.reduced_file).value_or("")) ||
      std::ranges::count(finding.variants, file, &Variant::file) != 0)
    return {};
  RAVEL_TRY(write_file(folder / file, text));
  finding.variants.push_back({file, outcome});
  return write_record(finding, folder);
}

} // namespace

Result<> write_finding_files(const FindingFiles& files, const Path& folder) {
  const Finding& finding = files.finding;
  RAVEL_TRY(make_folders(folder));
  RAVEL_LET(original, stored_form(files.original.input, files.original.selection.choice));
  RAVEL_TRY(write_file(folder / fmt::format("original{}", extension(files.original.input.format)), original));
  RAVEL_LET(reduced, stored_form(files.reduced, finding.selection.choice));
  RAVEL_TRY(write_file(folder / finding.reduced_file, reduced));
  if (files.passing) {
    RAVEL_LET(passing, stored_form(*files.passing, finding.selection.choice));
    RAVEL_TRY(write_file(folder / finding.passing_file, passing));
  }
  RAVEL_TRY(write_reproducer(files, folder));
  if (files.source)
    RAVEL_TRY(write_source(files, folder));
  for (const InputFile& file : files.intermediates)
    RAVEL_TRY(write_file(folder / file.name, file.bytes));
  RAVEL_TRY(write_picture(files, folder));
  RAVEL_TRY(write_file(folder / "report.md", write_up(files)));
  return write_record(finding, folder);
}

Result<> write_finding(const FindingFiles& files, const Path& folder) {
  const Path staging = folder.parent_path() / ("." + folder.filename().string() + ".partial");
  std::error_code ignored;
  std::filesystem::remove_all(staging, ignored);
  Result<> written = write_finding_files(files, staging);
  const unsigned how = std::filesystem::exists(folder, ignored) ? RENAME_EXCHANGE : 0;
  if (written && renameat2(AT_FDCWD, staging.c_str(), AT_FDCWD, folder.c_str(), how) != 0)
    written = error("{}: cannot write: {}", folder.string(), std::strerror(errno));
  std::filesystem::remove_all(staging, ignored);
  return written;
}

Result<> add_variant(const Path& folder, const FindingFiles& other) {
  RAVEL_LET(text, stored_form(other.reduced, other.finding.selection.choice));
  return other.reduced.format == oracles::Format::Case ? add_case(folder, text, other.finding.outcome) : Result<>();
}

Result<> absorb_finding(const Path& folder, const Path& other) {
  RAVEL_LET(finding, read_finding(other));
  finding.variants.push_back({finding.reduced_file, finding.outcome});
  for (const Variant& variant : finding.variants) {
    // Symbolic links are passed over, or one in a downloaded run could get a file of this machine published.
    if (std::error_code absent; !is_regular_file(symlink_status(other / variant.file, absent)))
      continue;
    RAVEL_LET(text, read_file(other / variant.file));
    RAVEL_TRY(add_case(folder, text, variant.outcome));
  }
  return add_failures(folder, std::move(finding.failures));
}

Result<> add_failures(const Path& folder, std::set<std::string> digests) {
  // More than this would make a list of known issues unwieldy. Failures beyond the limit are reduced again when they
  // recur.
  constexpr size_t max_failures = 2000;
  RAVEL_LET(finding, read_finding(folder));
  if (digests.empty() || finding.failures.size() >= max_failures)
    return {};
  finding.failures.merge(digests);
  return write_record(finding, folder);
}

Result<Finding> read_finding(const Path& folder) {
  Finding finding;
  RAVEL_TRY(read_results(folder / "finding.json", [&](const Json& record) { record.get_to(finding); }));
  return finding;
}

} // namespace ravel::harness
