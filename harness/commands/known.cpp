#include "harness/commands/known_report.h"
#include "harness/conformance/expectations.h"
#include "harness/findings/finding_folder.h"
#include "harness/findings/known_entry.h"
#include "harness/printable/printable.h"
#include "harness/report/gather.h"
#include "support/json.h"

namespace ravel::harness {
namespace {

/// Says why no entry can be written for a finding.
Result<> check_replayable(const Finding& finding, const Path& folder) {
  if (finding.internal())
    return error("{} is a fault in Ravel itself, and cannot be a known issue", finding.id);
  if (finding.selection.choice.name == user_predicate_name)
    return error("{}: it was reduced with --test, and a known issue needs an oracle to replay it", folder.string());
  if (!finding.reduced_file.ends_with(".rvl"))
    return error("{}: a known issue needs a case as its reproducer, and this finding has only {}", folder.string(),
                 finding.reduced_file);
  return {};
}

Json issue_json(const triage::KnownIssue& issue) {
  std::vector<std::string> reproducers;
  std::set<std::string> cures;
  std::set<std::string> fixed_in;
  for (const triage::Symptom& symptom : issue.symptoms) {
    reproducers.insert(reproducers.end(), symptom.reproducers.begin(), symptom.reproducers.end());
    if (!symptom.cure.empty())
      cures.insert(symptom.cure);
    for (const auto& [key, value] : symptom.cure_settings)
      cures.insert(fmt::format("{}={}", key, value));
    if (symptom.fixed_in)
      fixed_in.insert(symptom.fixed_in->project + " " + symptom.fixed_in->number);
  }
  return {{"id", issue.id},
          {"summary", issue.summary},
          {"versions", issue.versions},
          {"upstream", issue.upstream},
          {"about", issue.about},
          {"reproducers", reproducers},
          {"cures", cures},
          {"fixed_in", fixed_in}};
}

class Known final : public Subcommand {
public:
  std::string name() const override { return "known"; }
  std::string summary() const override {
    return "List the known issues, write the report of one, or add findings and whole runs to your own list";
  }

  std::vector<Option> options() override {
    std::vector<Option> all = triage_.after(oracles_.after(
        {{"action", "add|list|report", "What to do", &action_},
         {"what", "FOLDER|ID",
          "For 'add': a finding, a run, a report, or a folder of runs. For 'report': an issue's id", &arguments_, true},
         {"--to", "FILE", "For 'add': the list to add to (default: known-issues.toml)", &list_},
         {"--out", "DIR", "For 'report': the folder, which must be new or empty (default: a new ravel-issue)",
          &out_}}));
    std::erase_if(all, [](const Option& option) { return option.name == "--against"; });
    return all;
  }

  Result<Exit> run(const Invocation& invocation) override {
    json_ = invocation.json;
    if (action_ == "report") {
      if (arguments_.size() != 1)
        return error("'ravel known report' takes the id of one issue; 'ravel known list' shows them");
      return report_known_issue(arguments_[0], out_, oracles_, triage_, invocation);
    }
    if (action_ != "add" && action_ != "list")
      return error("'{}' is not an action of 'ravel known'; there are add, list and report", action_);
    if (arguments_.empty() == (action_ == "add"))
      return error("'ravel known add' takes at least one folder, and 'ravel known list' takes none");
    if (action_ == "list")
      return list();
    for (const Path folder : arguments_) {
      std::error_code status;
      const bool is_finding =
          std::filesystem::exists(folder / "finding.json", status) || !std::filesystem::is_directory(folder, status);
      RAVEL_TRY(is_finding ? add_finding(folder) : add_runs(folder));
    }
    if (json_)
      fmt::print("{}", json_text({{"format", results_format_version},
                                  {"added", added_},
                                  {"expected_tests", tests_},
                                  {"refused", refused_}}));
    return refused_.empty() ? Exit::Success : Exit::NothingDecided;
  }

private:
  Result<Exit> list() const {
    RAVEL_LET(known, triage_.known_issues());
    Json issues = Json::array();
    for (const triage::KnownIssue& issue : known.issues)
      if (json_)
        issues.push_back(issue_json(issue));
      else
        fmt::print("{}\n", printable(fmt::format("{}: {} ({})", issue.id, issue.summary, issue.versions)));
    if (json_)
      fmt::print("{}", json_text({{"format", results_format_version}, {"issues", issues}}));
    return Exit::Success;
  }

  Result<> add_finding(const Path& folder) {
    RAVEL_LET(finding, read_finding(folder));
    if (!finding.is_new()) {
      fmt::print(stderr, "{} is left out: it is the known issue {}\n", finding.id, finding.known_issue);
      return {};
    }
    RAVEL_TRY(check_replayable(finding, folder));
    RAVEL_LET(fresh, add_known_issue(list_, finding, folder));
    const bool is_news = named_.insert(finding.id).second;
    if (fresh)
      added_.insert(finding.id);
    if (!json_ && is_news)
      fmt::print("{} {} {}\n", finding.id, fresh ? "is now in" : "was already in", list_);
    return {};
  }

  /// What cannot be accepted is named, and does not keep the rest out.
  Result<> add_runs(const Path& folder) {
    RAVEL_LET(runs, report::gather(std::array{folder}));
    for (const report::Entry& entry : runs.entries) {
      if (!entry.finding.is_new() || !entry.fails())
        continue;
      if (const Result<> replayable = check_replayable(entry.finding, entry.source); !replayable) {
        fmt::print(stderr, "{}\n", printable(replayable.error().message));
        refused_.push_back(entry.finding.id);
        continue;
      }
      RAVEL_TRY(add_finding(entry.source));
      // Each other shard that met this finding has its own failures of it, which are accepted too.
      for (const Path& run : runs.folders)
        if (const Path other = run / entry.finding.folder(); other != entry.source && read_finding(other))
          RAVEL_TRY(add_finding(other));
    }
    const uint64_t failing = runs.conformance ? runs.conformance->counts()[conformance::Status::NewFailure] : 0;
    if (failing == 0)
      return {};
    std::erase_if(runs.conformance->tests,
                  [](const conformance::TestResult& test) { return test.status != conformance::Status::NewFailure; });
    RAVEL_TRY(make_folders(std::filesystem::absolute(list_).parent_path()));
    RAVEL_TRY(conformance::update_expectations(list_, *runs.conformance));
    tests_ += failing;
    if (!json_)
      fmt::print("{} failing test(s) are now expected in {}\n", failing, list_);
    return {};
  }

  OracleOptions oracles_;
  TriageOptions triage_;
  std::string action_;
  std::vector<std::string> arguments_;
  std::string list_ = "known-issues.toml";
  std::string out_;

  bool json_ = false;
  std::set<std::string> named_;
  std::set<std::string> added_;
  std::vector<std::string> refused_;
  uint64_t tests_ = 0;
};

} // namespace

std::unique_ptr<Subcommand> known_command() { return std::make_unique<Known>(); }

} // namespace ravel::harness
