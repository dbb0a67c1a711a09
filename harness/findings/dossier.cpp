#include "harness/findings/dossier.h"

#include "harness/findings/finding_json.h"
#include "harness/findings/picture.h"
#include "harness/findings/write_up.h"
#include "ir/parse.h"
#include "ir/print.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace ravel::harness {
namespace {

/// Laying out more takes Graphviz minutes, and nobody reads the result.
constexpr size_t max_drawn_blocks = 100;

/// A case is stored with the oracle line that replays it.
Result<std::string> stored_form(const Specimen& specimen, const ir::OracleChoice& choice) {
  if (specimen.format != oracles::Format::Case)
    return specimen.bytes;
  RAVEL_LET(subject, ir::parse_case(specimen.bytes));
  if (choice.name != user_predicate_name)
    subject.oracle = choice;
  return print(subject);
}

Result<> write_picture(const Dossier& dossier, const Path& folder) {
  if (dossier.reduced.format != oracles::Format::Case || dossier.finding.blocks > max_drawn_blocks)
    return {};
  RAVEL_LET(subject, ir::parse_case(dossier.reduced.bytes));
  const std::string graph = to_dot(subject, dossier.finding.outcome.lane.value_or(0));
  RAVEL_TRY(write_file(folder / "cfg.dot", graph));
  // Graphviz is optional.
  const auto drawn = run_command({{"dot", "-Tsvg"}, graph});
  return drawn && drawn->succeeded() ? write_file(folder / "cfg.svg", drawn->output) : Result<>();
}

} // namespace

Result<> write_dossier_files(const Dossier& dossier, const Path& folder) {
  const Finding& finding = dossier.finding;
  RAVEL_TRY(make_folders(folder));
  RAVEL_LET(original, stored_form(dossier.original.specimen, dossier.original.selection.choice));
  RAVEL_TRY(write_file(folder / fmt::format("original{}", extension(dossier.original.specimen.format)), original));
  RAVEL_LET(reduced, stored_form(dossier.reduced, finding.selection.choice));
  RAVEL_TRY(write_file(folder / finding.reduced_file, reduced));
  if (dossier.passing) {
    RAVEL_LET(passing, stored_form(*dossier.passing, finding.selection.choice));
    RAVEL_TRY(write_file(folder / "passing.rvl", passing));
  }
  if (dossier.reproducer)
    RAVEL_TRY(write_file(folder / finding.reproducer_file, dossier.reproducer->text));
  RAVEL_TRY(write_picture(dossier, folder));
  RAVEL_TRY(write_file(folder / "report.md", write_up(dossier)));
  Json record = finding;
  record["format"] = results_format_version;
  return write_file(folder / "finding.json", json_text(record));
}

Result<> write_dossier(const Dossier& dossier, const Path& folder) {
  const Path staging = folder.parent_path() / ("." + folder.filename().string() + ".partial");
  std::error_code ignored;
  std::filesystem::remove_all(staging, ignored);
  Result<> written = write_dossier_files(dossier, staging);
  const unsigned how = std::filesystem::exists(folder, ignored) ? RENAME_EXCHANGE : 0;
  if (written && renameat2(AT_FDCWD, staging.c_str(), AT_FDCWD, folder.c_str(), how) != 0)
    written = error("{}: cannot write: {}", folder.string(), std::strerror(errno));
  std::filesystem::remove_all(staging, ignored);
  return written;
}

Result<Finding> read_finding(const Path& folder) {
  Finding finding;
  RAVEL_TRY(read_results(folder / "finding.json", [&](const Json& record) { record.get_to(finding); }));
  return finding;
}

} // namespace ravel::harness
