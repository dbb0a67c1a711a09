#include "fuzzers/targets/runtime/differential.h"

#include "fuzzers/targets/runtime/evidence.h"
#include "fuzzers/targets/runtime/feedback.h"
#include "oracles/triage/signature.h"

namespace ravel::fuzzers {
namespace {

using oracles::Blame;
using oracles::Outcome;
using Cures = LinkedOracles::Cures;

/// A failure stays open if there is no time to classify it, or if its cured case is undecided. It is then most likely a
/// known issue, and a new bug also shows on other cases. So the target goes on, unless it has stopped settling
/// failures.
constexpr uint32_t most_open_in_a_row = 3;

triage::Attempt attempt_of(const ir::Case& subject, std::vector<std::string> cures) {
  return {*subject.oracle, oracles::InputFile::of(subject), std::move(cures)};
}

} // namespace

Differential::Differential(std::vector<oracles::OracleInfo> infos, Options options)
    : linked_(std::move(infos)), rerun_(std::move(options.rerun)), failure_seconds_(options.failure_seconds),
      codec_(linked_.oracle(), info()) {
  if (options.read_known)
    known_ = std::make_unique<ShippedIssues>(linked_, std::move(options.read_known), std::move(options.replays));
  collect_features();
}

oracles::Cured Differential::check_here(const triage::Attempt& attempt, Blame blame) {
  const LastWords last_words(linked_.oracle().release().project, attempt, rerun_);
  return linked_.check_here(attempt, blame, Cures::Optional);
}

oracles::Cured Differential::check(std::string_view bytes, std::vector<std::string> cures) {
  const auto request = codec_.decode(bytes);
  if (!request)
    return {oracles::skipped(request.error().message)};
  return check_here(attempt_of(request->input.subject, std::move(cures)), Blame::Find);
}

void Differential::warm_up() {
  if (known_)
    known_->replay_all();
  // This is enough to draw each chip with each wave size. A case that names no oracle gets its settings from its hash.
  constexpr int draws = 64;
  for (int n = 0; n < draws; ++n)
    fuzz(fmt::format("ravel 1\nfunc @main -> i32 {{\n^b:\n%n: i32 = const {}\nreturn %n\n}}\n", n));
}

Outcome Differential::first_outcome(const triage::Attempt& attempt, bool try_apart) {
  // A child's coverage is lost, so a case that it survives is checked again.
  if (try_apart)
    if (ChildCheck tried = linked_.check_apart(attempt, Blame::Skip, Cures::Optional); tried.died)
      return std::move(tried.answer.outcome);
  return check_here(attempt, Blame::Skip).outcome;
}

void Differential::stop_if_new(triage::Observed failure) {
  if (Outcome blamed = linked_.check_apart(failure.attempt, Blame::Find, Cures::Optional).answer.outcome;
      blamed.is_fault())
    failure.outcome = std::move(blamed);
  else
    failure.outcome.exact_blame = false;
  if (known_) {
    auto [found, is_open] = known_->examine(failure);
    open_in_a_row_ = is_open ? open_in_a_row_ + 1 : 0;
    if (found.known != nullptr)
      return;
    if (is_open && open_in_a_row_ < most_open_in_a_row) {
      fmt::print(stderr, "Undecided: this case does not show whether '{}' is a known issue. --no-known stops at it.\n",
                 triage::symptom(failure.outcome));
      return;
    }
    failure = std::move(found.rest);
  }
  // The sanitizer's own report says more, and tells ClusterFuzz whether the crash matters for security.
  if (is_told_by_stack(failure.outcome))
    check_here(failure.attempt, Blame::Find);
  report_failure(failure, signature_with_evidence(linked_, failure));
}

bool Differential::fuzz(std::string_view bytes) {
  const double began = wall_seconds();
  const auto request = codec_.decode(bytes);
  if (!request)
    return false;
  const ir::Case& subject = request->input.subject;
  auto [cures, try_apart] = known_ ? known_->precautions(subject) : ShippedIssues::Precautions();
  triage::Attempt attempt = attempt_of(subject, std::move(cures));
  note_request(*request);
  // The first check has no deadline. If it takes too long by itself, the engine reports that.
  linked_.set_deadline(std::nullopt);
  const Outcome outcome = first_outcome(attempt, try_apart);
  publish_features();
  if (outcome.is_fault()) {
    linked_.set_deadline(began + failure_seconds_);
    stop_if_new({std::move(attempt), outcome});
  }
  // A failing input is not kept, since the mutants of a known failure would mostly be known failures too.
  return outcome.passed();
}

} // namespace ravel::fuzzers
