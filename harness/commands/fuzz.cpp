#include "harness/campaign/campaign.h"
#include "harness/campaign/case_source.h"
#include "harness/campaign/known_at_start.h"
#include "harness/campaign/run_folder.h"
#include "harness/campaign/shortfalls.h"
#include "harness/commands/generator_flags.h"
#include "harness/commands/loaded.h"
#include "harness/commands/oracle_options.h"
#include "harness/commands/report_text.h"
#include "harness/commands/terminal.h"
#include "harness/report/finding_text.h"
#include "harness/report/known_causes.h"
#include "harness/workers/interrupt.h"
#include "ir/oracle_choice.h"
#include "ir/print.h"
#include "support/text.h"
#include "support/user_files.h"

#include <algorithm>
#include <random>
#include <set>

namespace ravel::harness {
namespace {

constexpr double default_seconds = 60;

Result<std::vector<ir::Case>> read_corpus(const Path& folder) {
  RAVEL_LET(files, files_ending_in(folder, ".rvl"));
  std::vector<ir::Case> corpus;
  for (const Path& file : files) {
    RAVEL_LET(subject, load_case(file));
    corpus.push_back(std::move(subject));
  }
  return corpus;
}

/// Describes, as sorted lines, all that decides which cases are made and how they are judged, apart from the seed and
/// the shard.
Result<std::vector<std::string>> configuration_of(std::span<const Opened> oracles, const CaseSource& source,
                                                  const std::set<std::string>& live_issues,
                                                  const std::optional<oracles::Tools>& baseline, Builds& builds) {
  std::vector<std::string> lines = describe(source.generator);
  lines.push_back(fmt::format("ravel {}", ravel_version()));
  for (const Opened& oracle : oracles) {
    const std::string choice = to_string(oracle.selection.choice);
    RAVEL_LET(build, builds.digest(oracle.selection));
    lines.push_back(fmt::format("oracle {} on {}, build {}", choice, oracle.version, build));
    if (baseline && builds.changes_with(oracle.selection, *baseline)) {
      RAVEL_LET(other, builds.digest({oracle.selection.choice, *baseline}));
      lines.push_back(fmt::format("oracle {} against build {}", choice, other));
    }
  }
  for (const std::string& id : live_issues)
    lines.push_back("known issue " + id);
  if (source.exhaustive)
    lines.push_back(fmt::format("all {} small graphs", source.exhaustive->size()));
  uint64_t corpus = 0;
  for (const ir::Case& subject : source.corpus)
    corpus = hash_combine(corpus, hash_text(print(subject)));
  if (!source.corpus.empty())
    lines.push_back(fmt::format("corpus {:016x}", corpus));
  std::ranges::sort(lines);
  return lines;
}

/// The ledger to go on with: the folder's own if it has one, and otherwise `fresh`. A ledger of a different campaign is
/// an error.
Result<Ledger> carry_on(const RunFolder& folder, Ledger fresh) {
  if (!folder.earlier())
    return fresh;
  const Ledger& earlier = *folder.earlier();
  std::vector<std::string> changes;
  for (const auto& [word, from, to] :
       {std::tuple("had", &earlier, &std::as_const(fresh)), {"lacked", &fresh, &earlier}})
    for (const std::string& line : from->configuration)
      if (std::ranges::count(to->configuration, line) == 0)
        changes.push_back(fmt::format("it {} '{}'", word, line));
  if (earlier.seed != fresh.seed)
    changes.push_back(fmt::format("its seed was {}", earlier.seed));
  if (earlier.shard != fresh.shard)
    changes.push_back(fmt::format("its shard was {}/{}", earlier.shard.index, earlier.shard.count));
  if (!changes.empty())
    return error("{}: holds a different campaign ({}); choose another --out", folder.path().string(),
                 join(changes, "; "));
  return earlier;
}

std::string progress(const Ledger& ledger, std::string_view activity) {
  const Tally tally = ledger.tally();
  const auto fresh =
      std::ranges::count_if(ledger.findings, [](const auto& entry) { return entry.second.finding.is_new(); });
  return fmt::format("{:.0f}s: {} checks ({:.0f}/s), {} failed, {} findings ({} new){}{}", ledger.seconds,
                     tally.total(), static_cast<double>(tally.total()) / std::max(ledger.seconds, 0.1),
                     tally[oracles::Verdict::Fail], ledger.findings.size(), fresh, activity.empty() ? "" : "; ",
                     activity);
}

/// The campaign as `ravel report` would show it.
report::Report report_of(const Ledger& ledger, const triage::KnownList& known) {
  report::Report found{.campaign = ledger};
  std::map<std::string, uint64_t> hits = ledger.hits();
  for (const auto& [id, filed] : ledger.findings) {
    report::Entry& entry = found.entries.emplace_back(report::Entry{.finding = filed.finding, .hits = hits[id]});
    if (filed.finding.on_baseline == OnBaseline::Passes)
      entry.change = report::Change::Kind::Broke;
  }
  found.sort();
  if (!ledger.completed)
    found.gaps.emplace_back("The campaign was interrupted; run the same command with the same --out to go on");
  for (const auto& sentences : {shortfalls(ledger), loose_ends(ledger)})
    found.gaps.insert(found.gaps.end(), sentences.begin(), sentences.end());
  note_issues(found, known);
  return found;
}

class Fuzz final : public Subcommand {
public:
  std::string name() const override { return "fuzz"; }
  std::string summary() const override { return "Generate cases, check them, and reduce and file what fails"; }

  std::vector<Option> options() override {
    return triage_.after(oracles_.after(generator_.after({
        {"--time", "TIME", "How long to run, as in 90s, 5m or 2h (default: 60s)", &time_},
        {"--count", "N", "Check cases 0 to N-1 with each oracle", &count_},
        {"--seed", "N", "What the cases are drawn from (default: random)", &seed_},
        {"--shard", "I/N", "Take part I of N, counting from 1", &shard_},
        {"--out", "DIR", "The run's folder; an earlier run there is carried on (default: a new ravel-out)", &out_},
        {"--fail-on-new", "", "Exit with 1 if a finding is not a known issue", &fail_on_new_},
        {"--exhaustive", "N", "Check every graph of up to N blocks", &exhaustive_},
        {"--corpus", "DIR", "Mutate the cases in this folder", &corpus_},
    })));
  }

  Result<Exit> run(const Invocation& invocation) override {
    RAVEL_LET(selections, oracles_.selections(invocation.registry));
    RAVEL_LET(pool_options, oracles_.pool());
    RAVEL_LET(known, triage_.known_issues());
    RAVEL_LET(baseline, triage_.baseline(selections.at(0).tools, invocation.registry));
    RAVEL_LET(shard, parse_shard(shard_));
    RAVEL_LET(source, case_source());
    RAVEL_LET(limits, campaign_limits(source));
    if (shard.count > 1 && !seed_)
      return error("--shard needs a --seed, the same for every shard");

    Pool pool(invocation.registry, pool_options);
    const Opening opening = open_oracles(pool, selections);
    report_missing(opening.missing);
    if (opening.present.empty() ||
        std::ranges::any_of(opening.missing, std::bind_front(&OracleOptions::needs, &oracles_)))
      return Exit::NothingDecided;
    selections.clear();
    for (const Opened& oracle : opening.present) {
      if (const auto probed = probe(pool, oracle.selection); !probed)
        return error("{}: {}", oracle.label, probed.error().message);
      selections.push_back(oracle.selection);
    }
    KnownOnBuilds issues(known.issues);
    RAVEL_LET(replayed, replay_known(pool, issues, opening.present));
    triage_.report_inert_issues(pool, issues);
    RAVEL_LET(fixed, fixed_since(pool, baseline, issues, replayed.dropped_ids, selections));
    Builds builds(pool);
    std::set<std::string> digests;
    for (const Selection& selection : selections) {
      RAVEL_LET(digest, builds.digest(selection));
      digests.insert(digest);
    }

    RAVEL_LET(path, out_.empty() ? make_numbered_folder("ravel-out") : Path(out_));
    RAVEL_LET(folder, RunFolder::claim(path));
    source.seed = seed_.value_or(folder.earlier() ? folder.earlier()->seed : std::random_device()());
    source.known = replayed.live;
    RAVEL_LET(configuration, configuration_of(opening.present, source, replayed.live_ids, baseline, builds));
    RAVEL_LET(ledger, carry_on(folder, {.seed = source.seed,
                                        .shard = shard,
                                        .configuration = configuration,
                                        .builds = digests,
                                        .dropped_known_issues = replayed.dropped_ids,
                                        .fixed_known_issues = fixed}));

    StatusLine status;
    status.note(fmt::format("{} {} with seed {}, on {} worker(s)", folder.earlier() ? "Carrying on" : "Fuzzing into",
                            folder.path().string(), source.seed, pool.jobs()));
    for (const Opened& oracle : opening.present)
      if (const std::vector<std::string> lacking = lacking_values(pool, oracle); !lacking.empty())
        status.note(
            fmt::format("{} does not draw what {} lacks: {}", oracle.label, oracle.version, join(lacking, ", ")));
    if (!replayed.dropped_ids.empty())
      status.note(report::dropped_issues(ledger));
    pool.set_case_maker(std::bind_front(&CaseSource::make, &source));
    catch_interrupts();
    Examiner examiner(pool, issues, baseline);
    RAVEL_TRY(write_ledger(ledger, folder.path()));
    RAVEL_TRY(file_regressions(replayed, examiner, invocation.registry, {ledger, folder.path()}));
    RAVEL_TRY(
        run_campaign(pool, opening.present, examiner, ledger, folder.path(), limits, events(status, folder.path())));
    status.clear();
    const report::Report found = report_of(ledger, known);
    if (invocation.json) {
      fmt::print("{}", summary_json(ledger));
      print_gaps(found);
    } else {
      fmt::print("\n");
      print_report(found, folder.path(), invocation.program,
                   fmt::format("{}The summary is {}",
                               ledger.findings.empty() ? "" : "Each finding's folder has a report.md. ",
                               (folder.path() / "summary.json").string()));
    }
    return exit_status(ledger);
  }

private:
  Result<CaseSource> case_source() const {
    RAVEL_LET(generator, generator_.parse());
    CaseSource source{.generator = generator};
    if (exhaustive_ && !corpus_.empty())
      return error("--exhaustive and --corpus exclude each other");
    if (exhaustive_ && (*exhaustive_ == 0 || *exhaustive_ > fuzzers::ExhaustiveGraphs::max_blocks))
      return error("--exhaustive takes 1 to {} blocks", fuzzers::ExhaustiveGraphs::max_blocks);
    if (exhaustive_)
      source.exhaustive = std::make_shared<fuzzers::ExhaustiveGraphs>(static_cast<uint32_t>(*exhaustive_));
    if (!corpus_.empty()) {
      RAVEL_LET(corpus, read_corpus(corpus_));
      source.corpus = std::move(corpus);
    }
    return source;
  }

  Result<CampaignLimits> campaign_limits(const CaseSource& source) const {
    CampaignLimits limits{count_};
    if (source.exhaustive)
      limits.count = std::min(source.exhaustive->size(), count_.value_or(~uint64_t{0}));
    if (!time_.empty()) {
      RAVEL_LET(seconds, parse_duration("--time", time_));
      limits.seconds = seconds;
    } else if (!limits.count) {
      limits.seconds = default_seconds;
    }
    return limits;
  }

  /// The known issues that do not show on the builds under test, but still do on the baseline.
  static Result<std::vector<std::string>> fixed_since(Pool& pool, const std::optional<oracles::Tools>& baseline,
                                                      KnownOnBuilds& known, const std::vector<std::string>& dropped,
                                                      std::vector<Selection> selections) {
    std::vector<std::string> fixed;
    if (!baseline)
      return fixed;
    for (Selection& selection : selections)
      selection.tools = *baseline;
    const Opening opening = open_oracles(pool, selections);
    if (!opening.missing.empty())
      return error("--against: {}: {}", opening.missing[0].name, opening.missing[0].reason);
    RAVEL_LET(there, replay_known(pool, known, opening.present));
    std::ranges::set_intersection(dropped, there.live_ids, std::back_inserter(fixed));
    return fixed;
  }

  static CampaignEvents events(StatusLine& status, const Path& folder) {
    return {[&status](const Ledger& ledger, std::string_view activity) {
              if (status.due())
                status.show(progress(ledger, activity));
            },
            [&status, folder](const Finding& finding) {
              // A known cause is not announced, since the status line counts those, and the final report lists them.
              if (finding.is_new() || finding.internal() || finding.on_baseline == OnBaseline::Passes)
                status.note(fmt::format("Found {} ({}): {}", (folder / finding.folder()).string(), novelty(finding),
                                        report::finding_name(finding)));
            }};
  }

  Exit exit_status(const Ledger& ledger) const {
    const auto counts = [](const auto& entry) { return entry.second.finding.needs_attention(); };
    if (!ledger.completed)
      return Exit::Interrupted;
    if (fail_on_new_ && std::ranges::any_of(ledger.findings, counts))
      return Exit::FailedCheck;
    const bool whole = shortfalls(ledger).empty() && (!fail_on_new_ || loose_ends(ledger).empty());
    return whole ? Exit::Success : Exit::NothingDecided;
  }

  OracleOptions oracles_;
  TriageOptions triage_;
  GeneratorFlags generator_;
  std::string time_;
  std::optional<uint64_t> count_;
  std::optional<uint64_t> seed_;
  std::string shard_ = "1/1";
  std::string out_;
  bool fail_on_new_ = false;
  std::optional<uint64_t> exhaustive_;
  std::string corpus_;
};

} // namespace

std::unique_ptr<Subcommand> fuzz_command() { return std::make_unique<Fuzz>(); }

} // namespace ravel::harness
