#include "harness/report/report_folder.h"

#include "harness/findings/finding_folder.h"
#include "harness/report/page.h"
#include "harness/report/report_json.h"
#include "harness/report/summary.h"
#include "support/user_files.h"

namespace ravel::harness::report {
namespace {

namespace fs = std::filesystem;

/// Where a report is put together. It also marks a folder in which that was cut short.
constexpr const char* staging_name = ".ravel-report.partial";
constexpr std::array parts{
    "findings",   "internal",           "others",   "summary.json", conformance::results_file, "summary.md",
    "index.html", further_pages_folder, report_file};

/// Copies only regular files. Runs come from other machines, and a symbolic link in one could get a file of this
/// machine published.
Result<> copy_plain_files(const Path& from, const Path& to) {
  RAVEL_TRY(make_folders(to));
  std::error_code status;
  for (fs::directory_iterator file(from, status); !status && file != fs::directory_iterator();) {
    if (fs::is_regular_file(file->symlink_status(status)))
      fs::copy_file(file->path(), to / file->path().filename(), status);
    if (!status)
      file.increment(status);
  }
  if (status)
    return error("{}: cannot copy it to {}: {}", from.string(), to.string(), status.message());
  return {};
}

Result<> write_parts(const Report& report, const Path& folder) {
  RAVEL_TRY(make_folders(folder));
  for (const Entry& entry : report.entries) {
    RAVEL_TRY(copy_plain_files(entry.source, folder / entry.folder()));
    for (const Path& run : report.folders)
      if (const Path other = run / entry.finding.folder();
          entry.finding.is_new() && other != entry.source && read_finding(other))
        RAVEL_TRY(absorb_finding(folder / entry.folder(), other));
  }
  if (report.campaign)
    RAVEL_TRY(write_ledger(*report.campaign, folder));
  if (report.conformance)
    RAVEL_TRY(conformance::write(*report.conformance, folder));
  for (const auto& [file, text] : pages(report, folder)) {
    RAVEL_TRY(make_folders((folder / file).parent_path()));
    RAVEL_TRY(write_file(folder / file, text));
  }
  RAVEL_TRY(write_file(folder / "summary.md", markdown_summary(report)));
  return write_file(folder / report_file, report_json(report));
}

Result<> move_parts(const Path& from, const Path& to) {
  std::error_code status;
  fs::remove(to / report_file, status);
  for (const char* part : parts) {
    if (!status)
      fs::remove_all(to / part, status);
    if (!status && fs::exists(from / part, status))
      fs::rename(from / part, to / part, status);
  }
  if (status)
    return error("{}: cannot write the report: {}", to.string(), status.message());
  return {};
}

} // namespace

Result<ReportFolder> ReportFolder::claim(const Path& path) {
  RAVEL_LET(lock, lock_folder(path));
  ReportFolder folder(path, std::move(lock));
  std::error_code status;
  if (fs::exists(path / report_file, status))
    RAVEL_TRY(read_report_json(path));
  else if (!fs::exists(path / staging_name, status) && !is_unused_folder(path))
    return error("{}: the folder is not empty and holds no report; choose another --out", path.string());
  return folder;
}

Result<> ReportFolder::write(const Report& report) const {
  const Path staging = path_ / staging_name;
  std::error_code ignored;
  fs::remove_all(staging, ignored);
  const Result<> written = write_parts(report, staging);
  if (written)
    RAVEL_TRY(move_parts(staging, path_));
  fs::remove_all(staging, ignored);
  return written;
}

} // namespace ravel::harness::report
