#include "harness/findings/isolate.h"

#include "harness/findings/confirm.h"
#include "harness/findings/outside_reducer.h"
#include "oracles/triage/signature.h"
#include "pipeline/spirv/validator/module.h"
#include "support/text.h"

#include <algorithm>
#include <regex>

namespace ravel::harness {
namespace {

using oracles::Outcome;

/// A file of 20 instructions takes about 100 candidates. One that has to spill could take many thousands.
constexpr size_t max_candidates = 600;
constexpr size_t max_candidate_bytes = 4'000'000;
constexpr size_t max_tidyings = 8;
/// How long the reducer may take over its next candidate. It is short, since a campaign stands still while it waits.
constexpr double patience_seconds = 5;
/// Candidates get only this share of the time limit, so that one that has begun to hang is given up early. The last
/// check has the whole time.
constexpr double time_factor = 0.1;

bool misbehaves(const Outcome& outcome) {
  return triage::is_wrong_code(outcome) || outcome.kind == oracles::Kind::Fault;
}

/// Whether a candidate still fails for the same reason. For a miscompile only the blame must match, since it shows in
/// another way once the program stores other things.
bool has_same_cause(const Outcome& original, const Outcome& candidate) {
  return misbehaves(original) ? candidate.failed() && misbehaves(candidate) && candidate.blame == original.blame
                              : triage::fails_alike(original, candidate);
}

/// How often a file names a value that makes a maintainer suspect the input, even where it does no harm.
ptrdiff_t doubtful_values(const InputFile& file) {
  static const std::regex doubtful(R"(\b(poison|undef|null|OpUndef)\b)");
  if (file.format != oracles::Format::Spirv)
    return std::distance(std::sregex_iterator(file.bytes.begin(), file.bytes.end(), doubtful), {});
  const auto module = spirv::Module::read(file.bytes);
  return module ? std::ranges::count(module->globals(), spv::Op::OpUndef, &spirv::Instruction::opcode) : 0;
}

class Isolator {
public:
  Isolator(Workers& workers, const Failure& reduced, std::span<const oracles::Tools> right_builds)
      : workers_(workers), original_(reduced), right_builds_(right_builds), best_(reduced) {}

  std::optional<Failure> run() {
    if (!take_leaner())
      return std::nullopt;
    tidy();
    // A hang is not shrunk, since each candidate that still hangs would cost its whole limit.
    if (!original_.outcome.timed_out) {
      shrink();
      tidy();
    }
    confirm(workers_, best_);
    return has_same_cause(original_.outcome, best_.outcome) && !best_.flaky ? std::optional(best_) : std::nullopt;
  }

private:
  Job job(const Failure& candidate, oracles::Blame blame) const {
    Job made = replay(candidate);
    made.vetted = true;
    made.blame = blame;
    made.time_factor = blame == oracles::Blame::Skip || original_.outcome.timed_out ? time_factor : 1;
    return made;
  }

  /// Makes the candidate the best so far, if it fails for the same reason and on none of the builds that get the case
  /// right.
  bool take(Failure candidate) {
    candidate.outcome = workers_.run(job(candidate, oracles::Blame::Find)).outcome;
    if (!has_same_cause(original_.outcome, candidate.outcome))
      return false;
    std::vector<Job> elsewhere;
    for (const oracles::Tools& tools : right_builds_)
      elsewhere.emplace_back(job(candidate, oracles::Blame::Skip)).selection.tools = tools;
    if (std::ranges::any_of(workers_.run_all(std::move(elsewhere)), &Outcome::failed, &Reply::outcome))
      return false;
    best_ = std::move(candidate);
    return true;
  }

  bool take_leaner() {
    Job asking = replay(best_);
    asking.task = Job::Task::Lean;
    asking.circumstances.failure = best_.outcome;
    for (oracles::Standalone& form : workers_.run(std::move(asking)).leaner) {
      Failure candidate = best_;
      candidate.input = {form.file.format, std::move(form.file.bytes), "repro"};
      candidate.selection.choice.settings = oracles::without_empty(std::move(form.settings));
      if (take(std::move(candidate)))
        return true;
    }
    return false;
  }

  void tidy() {
    for (size_t round = 0; round < max_tidyings && take_leaner(); ++round) {
    }
  }

  /// The same failure with the older of its own build and the linked one, whose reducer then prints what both can read.
  Failure on_older_build(const Failure& failure) const {
    Failure linked = failure;
    linked.selection.tools = failure.selection.tools.defaults();
    linked.release = workers_.run({.task = Job::Task::Probe, .selection = linked.selection}).release;
    const auto major = [](const Failure& one) {
      return parse_unsigned(one.release.number.substr(0, one.release.number.find('.')));
    };
    return major(linked) && major(linked) < major(failure) ? linked : failure;
  }

  /// Runs the language's own reducer. Most candidates are turned down by how they fail, which is far cheaper than
  /// finding their blame.
  void shrink() {
    const Failure start = best_;
    const Outcome shown = workers_.run(job(start, oracles::Blame::Skip)).outcome;
    const ptrdiff_t doubts = doubtful_values(start.input);
    const auto with_file = [&](InputFile file) {
      Failure candidate = start;
      candidate.input = std::move(file);
      return candidate;
    };
    const auto judge = [&](std::span<const InputFile> files) {
      const Failure candidate = with_file(files[0]);
      return std::vector{doubtful_values(files[0]) <= doubts &&
                         triage::fails_alike(shown, workers_.run(job(candidate, oracles::Blame::Skip)).outcome) &&
                         take(candidate)};
    };
    // If the reducer is missing or fails, the file is only longer, so that is no error.
    const size_t affordable = std::min(max_candidates, max_candidate_bytes / start.input.bytes.size());
    if (auto reduced = reduce_outside(
            workers_, on_older_build(start),
            {.judge = judge, .only_removes = true, .max_candidates = affordable, .patience_seconds = patience_seconds});
        reduced && reduced->bytes != best_.input.bytes)
      take(with_file(*std::move(reduced)));
  }

  Workers& workers_;
  const Failure& original_;
  std::span<const oracles::Tools> right_builds_;
  Failure best_;
};

} // namespace

std::optional<Failure> isolate(Workers& workers, const Failure& reduced, std::span<const oracles::Tools> right_builds) {
  return Isolator(workers, reduced, right_builds).run();
}

} // namespace ravel::harness
