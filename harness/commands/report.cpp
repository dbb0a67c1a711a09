#include "harness/commands/oracle_options.h"
#include "harness/commands/report_replay.h"
#include "harness/commands/report_text.h"
#include "harness/commands/terminal.h"
#include "harness/report/baseline.h"
#include "harness/report/gather.h"
#include "harness/report/known_causes.h"
#include "harness/report/report_folder.h"
#include "harness/report/report_json.h"

#include <fmt/chrono.h>

namespace ravel::harness {
namespace {

class Report final : public Subcommand {
public:
  std::string name() const override { return "report"; }
  std::string summary() const override { return "Merge runs into one, with an HTML page and a Markdown summary"; }

  std::vector<Option> options() override {
    std::vector<Option> all = triage_.after(oracles_.after({
        {"runs", "DIR", "The folder of a campaign, a conformance run or a report, or one that holds runs", &runs_},
        {"--out", "DIR", "The report's folder; an earlier report there is replaced (default: ravel-report)", &out_},
        {"--baseline", "DIR", "Show what changed since this report or run, and replay its findings", &baseline_},
        {"--fail-on-new", "", "Exit with 1 if a failure is not a known issue", &fail_on_new_},
    }));
    std::erase_if(all, [](const Option& option) { return option.name == "--against"; });
    return all;
  }

  Result<Exit> run(const Invocation& invocation) override {
    RAVEL_LET(merged, report::gather(std::vector<Path>(runs_.begin(), runs_.end())));
    RAVEL_LET(folder, report::ReportFolder::claim(out_));
    if (!baseline_.empty())
      RAVEL_TRY(compare_with_baseline(merged, invocation.registry));
    // Without a baseline the lists of known issues only supply descriptions, so a list that cannot be read must not
    // stop the report.
    const Result<triage::KnownList> known = triage_.known_issues();
    if (!known)
      fmt::print(stderr, "The known causes may lack their summaries: {}\n", printable(known.error().message));
    note_issues(merged, known.value_or(triage::KnownList()));
    if (merged.history.size() >= report::max_history)
      merged.history.erase(merged.history.begin(), merged.history.end() - report::max_history + 1);
    merged.history.push_back(merged.snapshot(fmt::format("{:%Y-%m-%d %H:%M}", fmt::gmtime(std::time(nullptr)))));
    RAVEL_TRY(folder.write(merged));

    if (invocation.json) {
      print_gaps(merged);
      fmt::print("{}", report_json(merged));
    } else {
      print_report(merged, out_, invocation.program, "The page is " + (Path(out_) / "index.html").string());
    }
    if (fail_on_new_ && merged.standing() == report::Standing::Failing)
      return Exit::FailedCheck;
    return merged.gaps.empty() ? Exit::Success : Exit::NothingDecided;
  }

private:
  Result<> compare_with_baseline(report::Report& merged, Registry registry) const {
    RAVEL_LET(baseline, report::gather(std::array{Path(baseline_)}));
    if (!baseline.campaign && !baseline.conformance && !std::filesystem::exists(Path(baseline_) / report::report_file))
      return error("{}: the baseline holds no run with a summary", baseline_);
    RAVEL_LET(selections, oracles_.selections(registry));
    RAVEL_LET(pool_options, oracles_.pool());
    RAVEL_LET(known, triage_.known_issues());
    Pool pool(registry, pool_options);
    FindingReplay replay(pool, merged, selections, known.issues);
    compare(merged, baseline, std::ref(replay));
    merged.gaps.insert(merged.gaps.end(), replay.gaps().begin(), replay.gaps().end());
    return {};
  }

  OracleOptions oracles_;
  TriageOptions triage_;
  std::vector<std::string> runs_;
  std::string out_ = "ravel-report";
  std::string baseline_;
  bool fail_on_new_ = false;
};

} // namespace

std::unique_ptr<Subcommand> report_command() { return std::make_unique<Report>(); }

} // namespace ravel::harness
