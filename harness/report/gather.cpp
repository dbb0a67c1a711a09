#include "harness/report/gather.h"

#include "harness/findings/finding_folder.h"
#include "harness/report/merge.h"
#include "harness/report/report_json.h"
#include "support/user_files.h"

#include <algorithm>
#include <set>

namespace ravel::harness::report {
namespace {

namespace fs = std::filesystem;

/// The depth to which folders are searched. It is enough for downloaded artifacts, and too little to walk a whole disk
/// by mistake.
constexpr int max_depth = 4;

bool holds(const Path& folder, const char* file) {
  std::error_code unreadable;
  return fs::is_regular_file(folder / file, unreadable);
}

bool holds_run(const Path& folder) { return holds(folder, "summary.json") || conformance::holds_results(folder); }

bool holds_findings(const Path& folder) {
  std::error_code unreadable;
  return fs::is_directory(folder / "findings", unreadable) || fs::is_directory(folder / "internal", unreadable);
}

/// Whether a folder looks like that of a run that was killed at its start, or whose summary was lost on the way here.
bool lacks_summary(const Path& folder) {
  return !holds_run(folder) && (holds_findings(folder) || is_unused_folder(folder, "summary.json") ||
                                is_unused_folder(folder, conformance::results_file));
}

Result<std::set<Path>> runs_in(const Path& folder) {
  if (holds_run(folder) || lacks_summary(folder))
    return std::set{folder};
  std::set<Path> found;
  std::error_code status;
  fs::recursive_directory_iterator walk(folder, fs::directory_options::skip_permission_denied, status);
  for (; !status && walk != fs::recursive_directory_iterator(); walk.increment(status)) {
    const Path& path = walk->path();
    const bool passed_over =
        path.filename().string().starts_with('.') || path.filename() == "lost+found" || holds(path, report_file);
    if (!passed_over && (holds_run(path) || lacks_summary(path)))
      found.insert(path);
    if (passed_over || found.contains(path) || walk.depth() + 1 >= max_depth)
      walk.disable_recursion_pending();
  }
  if (status)
    return error("{}: cannot read the folder: {}", folder.string(), status.message());
  if (found.empty())
    return error("{}: holds no run; name the --out folder of ravel fuzz, conform or report", folder.string());
  return found;
}

class Gathering {
public:
  Result<> read(const Path& folder) {
    report_.folders.push_back(folder);
    if (!holds_run(folder)) {
      read_remains(folder);
      return {};
    }
    const bool merged_before = holds(folder, report_file);
    if (merged_before) {
      RAVEL_LET(earlier, read_report_json(folder));
      report_.runs.insert(report_.runs.end(), earlier.runs.begin(), earlier.runs.end());
      for (const std::string& gap : earlier.gaps)
        add_gap(gap);
      others_.insert(others_.end(), earlier.entries.begin(), earlier.entries.end());
      report_.history = earlier.history;
      report_.issues.merge(earlier.issues);
    }
    const auto note = [&](const std::string& what, bool completed) {
      if (merged_before)
        return;
      report_.runs.push_back(fmt::format("{}: {}", folder.string(), what));
      if (!completed)
        add_gap(fmt::format("{} did not finish", folder.string()));
    };
    if (holds(folder, "summary.json")) {
      RAVEL_LET(ledger, read_ledger(folder));
      const Shard shard = ledger.shard;
      if (shard.index == 0 || shard.index > shard.count)
        return error("{}: damaged: there is no shard {}/{}", folder.string(), shard.index, shard.count);
      note(fmt::format("campaign, seed {}, shard {}/{}, {:.0f} s", ledger.seed, shard.index, shard.count,
                       ledger.seconds),
           ledger.completed);
      campaigns_.push_back({folder, std::move(ledger)});
    }
    if (conformance::holds_results(folder)) {
      RAVEL_LET(results, conformance::read(folder));
      note(fmt::format("conformance, {} tests, {:.0f} s", results.tests.size(), results.seconds), results.completed);
      // A run may have had a baseline of its own. A report's comparison is made afresh, or not at all.
      if (merged_before)
        results.changes.clear();
      report_.compared |= !results.changes.empty();
      RAVEL_TRY(add_conformance(folder, std::move(results)));
    }
    return {};
  }

  Result<Report> finish() {
    if (!campaigns_.empty())
      RAVEL_TRY(finish_campaigns());
    if (!conformance_.empty())
      RAVEL_TRY(finish_conformance());
    for (const Entry& other : others_)
      if (report_.find(other.finding.id) == nullptr)
        report_.entries.push_back(other);
    for (Entry& entry : report_.entries)
      RAVEL_TRY(complete(entry));
    report_.sort();
    return std::move(report_);
  }

private:
  void read_remains(const Path& folder) {
    add_gap(fmt::format("{} has no summary, so its run is incomplete", folder.string()));
    std::error_code absent;
    for (const char* part : {"findings", "internal"})
      for (const auto& entry : fs::directory_iterator(folder / part, absent))
        if (const std::string id = entry.path().filename(); !id.starts_with('.'))
          others_.push_back({.finding = {.id = id}, .source = entry.path(), .origin = Entry::Origin::Extra});
  }

  void add_gap(const std::string& gap) {
    if (std::ranges::count(report_.gaps, gap) == 0)
      report_.gaps.push_back(gap);
  }

  /// Adds a conformance run. It is first merged with each earlier one alone, so that the error for a clash can name
  /// both folders.
  Result<> add_conformance(const Path& folder, conformance::Results results) {
    conformance::Results header = results;
    header.tests.clear();
    for (const auto& [other_folder, other] : headers_)
      if (const auto pair = conformance::merge(std::array{other, header}); !pair)
        return error("{} and {}: {}", other_folder.string(), folder.string(), pair.error().message);
    headers_.emplace_back(folder, std::move(header));
    conformance_.push_back(std::move(results));
    return {};
  }

  Result<> finish_campaigns() {
    RAVEL_LET(merged, merge_campaigns(campaigns_));
    std::map<std::string, uint64_t> hits = merged.ledger.hits();
    for (const auto& [id, folder] : merged.folders)
      report_.entries.push_back({.finding = {.id = id}, .source = folder, .hits = hits[id]});
    for (const std::string& gap : merged.gaps)
      add_gap(gap);

    report_.campaign = std::move(merged.ledger);
    return {};
  }

  Result<> finish_conformance() {
    RAVEL_LET(merged, conformance::merge(conformance_));
    if (const std::string missing = missing_shards(merged.shards, merged.shard_count); !missing.empty())
      add_gap("Conformance: " + missing);
    for (const std::string& problem : merged.problems)
      add_gap("Conformance: " + problem);
    std::ranges::sort(headers_, {}, [](const auto& header) { return header.second.shards; });
    for (const auto& [folder, header] : headers_)
      for (const auto& [id, finding] : header.findings)
        if (std::ranges::count(report_.entries, id, [](const Entry& entry) { return entry.finding.id; }) == 0)
          report_.entries.push_back({.finding = finding, .source = folder / finding.folder()});
    report_.conformance = std::move(merged);
    return {};
  }

  /// Completes an entry from its `finding.json`, which has more than a summary does and matches the files in the
  /// folder.
  Result<> complete(Entry& entry) {
    RAVEL_LET(finding, read_finding(entry.source));
    if (finding.id != entry.finding.id)
      return error("{}: damaged: it holds the finding {}", entry.source.string(), finding.id);
    if (entry.origin == Entry::Origin::Earlier)
      finding.known_issue = entry.finding.known_issue;
    else if (finding.on_baseline == OnBaseline::Passes) {
      entry.change = Change::Kind::Broke;
      entry.note = "It passes on the build named with --against.";
    }
    if (report_.conformance && report_.conformance->findings.contains(finding.id))
      report_.conformance->findings[finding.id] = finding;
    entry.finding = std::move(finding);
    return {};
  }

  Report report_;
  std::vector<CampaignRun> campaigns_;
  std::vector<conformance::Results> conformance_;
  /// Each conformance run, without its tests.
  std::vector<std::pair<Path, conformance::Results>> headers_;
  /// Findings that no summary lists: those of earlier reports, and of runs that have none.
  std::vector<Entry> others_;
};

} // namespace

Result<Report> gather(std::span<const Path> folders) {
  Gathering gathering;
  for (const Path& folder : folders) {
    RAVEL_LET(runs, runs_in(folder));
    for (const Path& run : runs)
      RAVEL_TRY(gathering.read(run));
  }
  return gathering.finish();
}

} // namespace ravel::harness::report
