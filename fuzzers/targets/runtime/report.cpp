#include "fuzzers/targets/runtime/report.h"

#include "fuzzers/targets/inputs/crash_state.h"
#include "fuzzers/targets/inputs/failure_log.h"
#include "fuzzers/targets/runtime/sanitizer.h"
#include "ir/print.h"
#include "oracles/activity.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

#include <array>
#include <csignal>
#include <cstdlib>

namespace ravel::fuzzers {
namespace {

struct UnderWay {
  std::string project;
  const triage::Attempt* attempt;
  const Rerun* rerun;
};
std::optional<UnderWay> under_way;
oracles::ActivityRecord activity;
std::array<struct sigaction, NSIG> earlier_actions;

oracles::Outcome crash_here() {
  return {.verdict = activity.owner == oracles::Owner::Target ? oracles::Verdict::Fail : oracles::Verdict::Internal,
          .kind = oracles::Kind::Crash,
          .blame = activity.name[0] != 0 ? activity.name.data() : "harness"};
}

/// The attempt's case as text, with its oracle line. It is empty if the input is not a case.
std::string case_text(const triage::Attempt& attempt) {
  std::optional<ir::Case> subject = attempt.input.parsed_case();
  if (!subject)
    return {};
  subject->oracle = attempt.choice;
  return print(*subject);
}

void log(const triage::Attempt& attempt, const oracles::Outcome& outcome) {
  const std::string text = case_text(attempt);
  const std::string cures = attempt.cures.empty() ? ""
                                                  : fmt::format("; It fails so with these cures of known issues: {}\n",
                                                                join(attempt.cures, ", "));
  fmt::print(stderr, "\n{}{}", outcome_section(outcome), text.empty() ? "" : case_section(cures + text));
}

// This function and the next allocate memory, which may fail in a process that is dying. The engine saves the input
// even if they fail.

void log_crash() {
  if (const auto dying = std::exchange(under_way, std::nullopt))
    log(*dying->attempt, crash_here());
}

/// Logs the case that ended in a fatal error. Returns whether a check was under way.
bool log_fatal_error() {
  const auto dying = std::exchange(under_way, std::nullopt);
  if (!dying)
    return false;
  const triage::Attempt& attempt = *dying->attempt;
  oracles::Outcome outcome = crash_here();
  if (*dying->rerun)
    if (oracles::Outcome again = (*dying->rerun)(case_text(attempt), attempt.cures);
        again.is_fault() && again.kind == outcome.kind && again.blame == outcome.blame)
      outcome = std::move(again);
  log(attempt, outcome);
  // A sanitizer may be set to abort once it has made its report. ClusterFuzz should then go by that report's stack.
  if (!is_told_by_stack(outcome))
    fmt::print(stderr, "{}", crash_state(attempt.choice.name, triage::signature(dying->project, outcome, {})));
  return true;
}

/// The earlier handler runs once this one has returned, so that the stack which it prints starts at the crash.
/// MSan does not know that the kernel has written `cause`.
#ifdef __clang__
__attribute__((no_sanitize("memory")))
#endif
void log_and_pass_on(int number, siginfo_t* cause, void* /*context*/) {
  set_signal_action(number, earlier_actions[number]);
  if (number == SIGABRT)
    log_fatal_error();
  else
    log_crash();
  // A signal that was sent is raised again. A fault needs no help: it happens again, with its address, when the handler
  // returns.
  if (cause->si_code <= 0)
    std::raise(number);
}

void report_exit() {
  if (log_fatal_error())
    __builtin_trap();
}

/// An engine installs its own handlers before it runs the first input, so these are installed after that, and pass the
/// signal on.
void install_handlers() {
  oracles::publish_activity_to(&activity);
  struct sigaction action{};
  action.sa_sigaction = log_and_pass_on;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    // A fault may be an overflow of the stack, so its handler needs another stack. The handler of an abort starts a
    // program, which ASan cannot do from another stack.
    action.sa_flags = SA_SIGINFO | (number == SIGABRT ? 0 : SA_ONSTACK);
    set_signal_action(number, action, &earlier_actions[number]);
  }
  std::atexit(report_exit);
  on_address_error([](AddressError) { log_crash(); });
}

} // namespace

void report_failure(const triage::Observed& failure, std::string_view signature) {
  log(failure.attempt, failure.outcome);
  fmt::print(stderr, "{}", crash_state(failure.attempt.choice.name, signature));
  __builtin_trap();
}

bool is_told_by_stack(const oracles::Outcome& crash) {
  return crash.kind == oracles::Kind::Crash && (!crash.facts.frame.empty() || crash.message.contains("Sanitizer: ") ||
                                                crash.message.contains("runtime error: "));
}

LastWords::LastWords(std::string project, const triage::Attempt& attempt, const Rerun& rerun) {
  [[maybe_unused]] static const bool installed = (install_handlers(), true);
  under_way = {std::move(project), &attempt, &rerun};
}

LastWords::~LastWords() { under_way.reset(); }

} // namespace ravel::fuzzers
