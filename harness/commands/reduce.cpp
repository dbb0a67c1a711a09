#include "harness/commands/foreign_reducer.h"
#include "harness/commands/forms.h"
#include "harness/commands/fuzzer_input.h"
#include "harness/commands/run_line.h"
#include "harness/commands/terminal.h"
#include "harness/commands/user_predicate.h"
#include "harness/findings/confirm.h"
#include "harness/findings/examiner.h"
#include "harness/findings/finding_json.h"
#include "harness/findings/known_replay.h"
#include "harness/workers/interrupt.h"
#include "oracles/triage/signature.h"
#include "support/text.h"
#include "support/user_files.h"

#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstring>

namespace ravel::harness {
namespace {

/// A user's test may well start a compiler with assertions, or a simulator.
constexpr double user_test_patience = 6;

/// Refuses to mix a finding into a folder that holds other things.
Result<> check_destination(const Path& folder) {
  if (std::error_code status; std::filesystem::exists(folder, status) && !is_unused_folder(folder))
    return error("{}: already exists and is not an empty folder; choose another --out", folder.string());
  return {};
}

/// Makes sure, before the work starts, that its result can be kept.
Result<Descriptor> claim_destination(const Path& folder) {
  RAVEL_LET(lock, lock_folder(folder));
  RAVEL_TRY(check_destination(folder));
  if (access(folder.c_str(), W_OK) != 0)
    return error("{}: cannot write: {}", folder.string(), std::strerror(errno));
  return std::move(lock);
}

class Reduce final : public Subcommand {
public:
  std::string name() const override { return "reduce"; }
  std::string summary() const override { return "Shrink a failing input into a finding"; }

  std::vector<Option> options() override {
    return triage_.after(oracles_.after({
        {"file", "FILE", "A case, a finding, bytecode, a fuzzer's input or log, or your own .ll, .bc, .spv or .spvasm",
         &file_},
        {"--test", "COMMAND", "Your own predicate: given a file as its last argument, it exits with 0 to keep it",
         &test_},
        {"--as", "STAGE", fmt::format("The form that --test is given: {}", form_names), &form_},
        {"--out", "DIR", "The finding's folder, which must be new or empty (default: a new ravel-reduced)", &out_},
        oracles_.fuzzer_option(),
    }));
  }

  Result<Exit> run(const Invocation& invocation) override {
    RAVEL_LET(loaded, load_with_fuzzer_inputs(file_, oracles_, invocation.registry));
    RAVEL_LET(pool_options, oracles_.pool());
    RAVEL_LET(tools, oracles_.tools());
    RAVEL_LET(known, triage_.known_issues());
    RAVEL_LET(baseline, triage_.baseline(tools));
    RAVEL_TRY(check_destination(out_));

    std::vector<oracles::OracleInfo> user_test;
    std::vector<Selection> selections{{{user_predicate_name}, tools}};
    if (test_.empty()) {
      if (!form_.empty())
        return error("--as says what --test is given, so it needs --test");
      RAVEL_LET(chosen, select_for(loaded, oracles_, invocation.registry));
      selections = std::move(chosen);
    } else {
      if (!tools.fuzzer.empty())
        return error("--test and --fuzzer exclude each other");
      pool_options.timeout_seconds *= user_test_patience;
      RAVEL_LET(info, make_user_test(loaded, invocation.registry, pool_options.timeout_seconds));
      user_test.push_back(std::move(info));
    }

    Pool pool(test_.empty() ? invocation.registry : Registry(user_test), pool_options);
    RAVEL_LET(failure, first_failure(pool, loaded, with_run_line(selections, loaded, invocation.registry)));
    if (!failure)
      return Exit::NothingDecided;
    RAVEL_LET(folder, out_.empty() ? make_numbered_folder("ravel-reduced") : Path(out_));
    const Result<Descriptor> lock = claim_destination(folder);
    if (!lock)
      return std::unexpected(lock.error());
    StatusLine status;
    status.note(fmt::format("Reducing {}: {}", failure->selection.choice.name, describe(failure->outcome)));
    const auto show = [&](const ir::Case& best) {
      status.show(
          fmt::format("{} blocks, {} instructions", block_count(best.program), instruction_count(best.program)));
    };
    // As in a campaign, an issue that this build has fixed explains nothing. A fuzzer is too slow to ask.
    std::erase_if(known, [&](const triage::KnownIssue& issue) { return !issue.blames(failure->outcome.blame); });
    if (test_.empty() && tools.fuzzer.empty()) {
      RAVEL_LET(replayed, replay_known_issues(pool, known, {&failure->selection, 1}));
      known = std::move(replayed.active);
      triage_.report_inert_issues(pool, {&failure->selection, 1});
    }
    Examiner examiner(pool, {std::move(known), baseline, reducers::fixed_width(pool.jobs()), show});
    examiner.compare_with_baseline(*failure);
    RAVEL_LET(dossier, shrink(pool, examiner, *failure, loaded, folder, pool_options));
    examiner.complete(dossier);
    RAVEL_TRY(write_dossier_files(dossier, folder));
    status.clear();
    print_result(dossier.finding, folder, invocation);
    return interrupted() ? Exit::Interrupted : Exit::Success;
  }

private:
  Result<oracles::OracleInfo> make_user_test(const Loaded& loaded, Registry registry, double seconds) const {
    const auto limit = static_cast<uint32_t>(std::ceil(seconds));
    if (form_.empty() || form_ == "case") {
      oracles::OracleInfo info = user_test_oracle(test_, limit, form_, nullptr, {});
      if (!loaded.subject)
        info.formats = {loaded.specimen.format};
      return info;
    }
    if (!loaded.subject)
      return error("{}: --as applies to a case or bytecode", file_);
    RAVEL_LET(maker, oracle_for_form(form_, loaded, oracles_, registry));
    return user_test_oracle(test_, limit, form_, find_oracle(registry, maker.choice.name).value(),
                            maker.choice.settings);
  }

  /// Nothing if no oracle could be opened.
  Result<std::optional<Failure>> first_failure(Pool& pool, const Loaded& loaded,
                                               std::span<const Selection> selections) const {
    const Opening opening = open_oracles(pool, selections);
    report_missing(opening.missing);
    if (opening.present.empty())
      return std::nullopt;
    std::string verdicts;
    for (const Opened& oracle : opening.present) {
      // A case can be reduced, so it is tried before the bytecode that it was lifted from.
      std::vector<Specimen> forms{*loaded.for_oracle(*oracle.info)};
      if (loaded.subject && forms[0].format != oracles::Format::Case)
        forms.insert(forms.begin(), specimen_of(*loaded.subject));
      for (Specimen& specimen : forms) {
        Failure failure{oracle.selection, oracle.version, std::move(specimen)};
        ir::Settings& settings = failure.selection.choice.settings;
        settings = with_fallbacks(settings, oracle.info->settings);
        std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
        Job job = replay(failure);
        job.admit = true;
        const Reply reply = pool.run(std::move(job));
        failure.outcome = reply.outcome;
        if (is_fault(failure.outcome))
          confirm(pool, failure);
        if (is_fault(failure.outcome))
          return failure;
        verdicts +=
            fmt::format("{}: {}\n{}", oracle.label, reply.refusal ? reply.refusal->message : describe(failure.outcome),
                        indented(failure.outcome.detail));
      }
    }
    return error("{}: it does not fail, so there is nothing to reduce\n  {}", file_, trim(indented(verdicts)));
  }

  Result<Dossier> shrink(Pool& pool, Examiner& examiner, const Failure& failure, const Loaded& loaded,
                         const Path& folder, const PoolOptions& limits) const {
    catch_interrupts();
    if (loaded.subject || failure.flaky || failure.specimen.format == oracles::Format::Bytecode)
      return examiner.examine(failure);
    const std::string test = test_.empty() ? same_failure_command(failure, limits.timeout_seconds) : test_;
    RAVEL_LET(specimen,
              reduce_foreign(failure.specimen, test, failure.selection.tools, failure.version, limits.jobs, folder));
    Failure reduced = failure;
    reduced.specimen = std::move(specimen);
    if (!interrupted())
      confirm(pool, reduced);
    const bool holds =
        is_fault(reduced.outcome) && triage::symptom(reduced.outcome) == triage::symptom(failure.outcome);
    Dossier dossier = examiner.conclude(failure, holds ? reduced : failure);
    dossier.finding.fully_reduced = holds && !interrupted();
    return dossier;
  }

  void print_result(const Finding& finding, const Path& folder, const Invocation& invocation) const {
    if (invocation.json) {
      Json result = finding;
      result.update({{"format", results_format_version}, {"path", folder.string()}});
      fmt::print("{}", json_text(result));
      return;
    }
    fmt::print("{} ({}): {}\n", finding.id, novelty(finding), printable(finding.signature));
    if (finding.blocks > 0)
      fmt::print("{} blocks and {} instructions, after {} tries\n", finding.blocks, finding.instructions,
                 finding.tries);
    if (!finding.fully_reduced)
      fmt::print("It is not fully reduced{}.\n", finding.flaky ? ", because it fails only some of the time" : "");
    fmt::print("Wrote {}\n", (folder / finding.reduced_file).string());
    if (test_.empty())
      fmt::print("To replay: {}\n", replay_command(finding, folder, invocation.program));
  }

  OracleOptions oracles_;
  TriageOptions triage_;
  std::string file_;
  std::string test_;
  std::string form_;
  std::string out_;
};

} // namespace

std::unique_ptr<Subcommand> reduce_command() { return std::make_unique<Reduce>(); }

} // namespace ravel::harness
