#include "harness/commands/file_settings.h"
#include "harness/commands/forms.h"
#include "harness/commands/fuzzer_input.h"
#include "harness/commands/reduce_output.h"
#include "harness/commands/terminal.h"
#include "harness/commands/user_predicate.h"
#include "harness/findings/confirm.h"
#include "harness/findings/examiner.h"
#include "harness/findings/outside_reducer.h"
#include "harness/workers/interrupt.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

#include <cmath>

namespace ravel::harness {
namespace {

/// A user's test may well start a compiler with assertions, or a simulator.
constexpr double user_test_time_factor = 6;

class Reduce final : public Subcommand {
public:
  std::string name() const override { return "reduce"; }
  std::string summary() const override { return "Shrink a failing input into a finding"; }

  std::vector<Option> options() override {
    return triage_.after(oracles_.after({
        {"file", "FILE",
         "A case, a finding, bytecode, a fuzzer's input or log, or your own .ll, .bc, .cl, .spv, .spvasm or .comp",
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
    RAVEL_LET(tools, oracles_.tools(invocation.registry));
    RAVEL_LET(known, triage_.known_issues());
    RAVEL_LET(baseline, triage_.baseline(tools, invocation.registry));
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
      pool_options.timeout_seconds *= user_test_time_factor;
      RAVEL_LET(info, make_user_test(loaded, invocation.registry, pool_options.timeout_seconds));
      user_test.push_back(std::move(info));
    }

    Pool pool(test_.empty() ? invocation.registry : Registry(user_test), pool_options);
    RAVEL_LET(failure, first_failure(pool, loaded, with_file_settings(selections, loaded, pool.registry())));
    if (!failure)
      return Exit::NothingDecided;
    RAVEL_LET(destination, claim_destination(out_, "ravel-reduced"));
    const Path& folder = destination.folder;
    StatusLine status;
    status.note(fmt::format("Reducing {}: {}", failure->selection.choice.name, describe(failure->outcome)));
    const auto show = [&](const ir::Case& best) {
      status.show(
          fmt::format("{} blocks, {} instructions", block_count(best.program), instruction_count(best.program)));
    };
    KnownOnBuilds issues(std::move(known.issues));
    Examiner examiner(pool, issues, baseline);
    RAVEL_LET(classified, examiner.compare_and_classify(*failure));
    if (test_.empty())
      triage_.report_inert_issues(pool, issues);
    catch_interrupts();
    const bool is_foreign = !loaded.subject && !failure->flaky && failure->input.format != oracles::Format::Bytecode;
    RAVEL_LET(files, is_foreign ? shrink_foreign(pool, examiner, *failure, classified, folder)
                                : examiner.reduce(*failure, classified, {reducers::fixed_width(pool.jobs()), show}));
    examiner.complete(files, Examiner::Prove::Always);
    RAVEL_TRY(write_finding_files(files, folder));
    status.clear();
    print_result(files.finding, folder, invocation);
    return interrupted() ? Exit::Interrupted : Exit::Success;
  }

private:
  Result<oracles::OracleInfo> make_user_test(const Loaded& loaded, Registry registry, double seconds) const {
    const auto limit = static_cast<uint32_t>(std::ceil(seconds));
    if (form_.empty() || form_ == "case") {
      oracles::OracleInfo info = user_test_oracle(test_, limit, form_, nullptr, {});
      if (!loaded.subject)
        info.formats = {loaded.input.format, oracles::Format::Spirv};
      return info;
    }
    if (!loaded.subject)
      return error("{}: --as applies to a case or bytecode", file_);
    RAVEL_LET(maker, oracle_for_form(form_, loaded, oracles_, registry));
    return user_test_oracle(test_, limit, form_, find_oracle(registry, maker.choice.name).value(),
                            maker.choice.settings);
  }

  /// The first confirmed failure of the file, or nothing if no oracle could be opened. It is an error if none fails.
  Result<std::optional<Failure>> first_failure(Pool& pool, const Loaded& loaded,
                                               std::span<const Selection> selections) const {
    const Opening opening = open_oracles(pool, selections);
    report_missing(opening.missing);
    if (opening.present.empty())
      return std::nullopt;
    std::string verdicts;
    for (const Opened& oracle : opening.present) {
      // A case can be reduced, so it is tried before the bytecode that it was lifted from.
      std::vector<InputFile> forms{*loaded.for_oracle(*oracle.info)};
      if (loaded.subject && forms[0].format != oracles::Format::Case)
        forms.insert(forms.begin(), InputFile::of(*loaded.subject));
      for (InputFile& input : forms) {
        Failure failure = oracle.failure(std::move(input), {});
        Job job = replay(failure);
        job.admit = true;
        const Reply reply = pool.run(std::move(job));
        failure.outcome = reply.outcome;
        if (failure.outcome.is_fault())
          confirm(pool, failure);
        if (failure.outcome.is_fault())
          return failure;
        verdicts +=
            fmt::format("{}: {}\n{}", oracle.label, reply.refusal ? reply.refusal->message : describe(failure.outcome),
                        indented(explanation(failure.outcome)));
      }
    }
    return error("{}: it does not fail, so there is nothing to reduce\n  {}", file_, trim(indented(verdicts)));
  }

  /// Reduces a file that is no case. A candidate with undefined behaviour is undecided, and so is not kept.
  Result<FindingFiles> shrink_foreign(Pool& pool, Examiner& examiner, const Failure& failure,
                                      const triage::Classification& classified, const Path& folder) const {
    const Path kept = folder / "partly-reduced";
    const auto judge = [&](std::span<const InputFile> candidates) {
      std::vector<Job> jobs;
      for (const InputFile& candidate : candidates)
        jobs.push_back({.selection = failure.selection, .input = candidate, .admit = test_.empty()});
      std::vector<bool> alike;
      for (const Reply& reply : pool.run_all(std::move(jobs))) {
        const InputFile& candidate = candidates[alike.size()];
        alike.push_back(reply.outcome.is_fault() && triage::symptom(reply.outcome) == triage::symptom(failure.outcome));
        // The latest failing candidate is saved, so that a long reduction that is killed leaves a result.
        if (alike.back())
          std::ignore = write_file(Path(kept) += extension(candidate.format), candidate.bytes);
      }
      return alike;
    };
    RAVEL_LET(input, reduce_outside(pool, failure, {.judge = judge, .jobs = pool.jobs()}));
    std::filesystem::remove(Path(kept) += extension(input.format));
    Failure reduced = failure;
    reduced.input = std::move(input);
    if (!interrupted())
      confirm(pool, reduced);
    const bool holds =
        reduced.outcome.is_fault() && triage::symptom(reduced.outcome) == triage::symptom(failure.outcome);
    RAVEL_LET(files, examiner.conclude(failure, classified, holds ? reduced : failure));
    files.finding.fully_reduced = holds && !interrupted();
    return std::move(files);
  }

  void print_result(const Finding& finding, const Path& folder, const Invocation& invocation) const {
    if (invocation.json) {
      print_finding_json(finding, folder);
      return;
    }
    fmt::print("{} ({}): {}\n", finding.id, novelty(finding), printable(finding.signature));
    for (const std::string& issue : finding.resembles)
      fmt::print("It resembles the known issue {}, but was not shown to be that.\n", printable(issue));
    if (finding.from_source)
      fmt::print("{}\n", printable(finding.from_source->in_words()));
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
