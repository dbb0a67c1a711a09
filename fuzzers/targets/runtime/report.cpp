#include "fuzzers/targets/runtime/report.h"

#include "fuzzers/targets/inputs/failure_log.h"
#include "fuzzers/targets/runtime/frames.h"
#include "oracles/activity.h"
#include "oracles/triage/signature.h"
#include "support/hash.h"

#include <array>
#include <csignal>
#include <cstdlib>

namespace ravel::fuzzers {
namespace {

struct UnderWay {
  std::string_view oracle;
  std::string_view case_text;
};
std::optional<UnderWay> under_way;
oracles::ActivityRecord activity;
std::array<struct sigaction, NSIG> earlier_actions;

oracles::Outcome crash_here() {
  return {.verdict = activity.owner == oracles::Owner::Target ? oracles::Verdict::Fail : oracles::Verdict::Internal,
          .kind = oracles::Kind::Crash,
          .blame = activity.name[0] != 0 ? activity.name.data() : "harness"};
}

/// This allocates, which may fail in a process that is dying. The engine saves the input whether or not it does.
void log_crash() {
  if (const auto dying = std::exchange(under_way, std::nullopt))
    fmt::print(stderr, "\n{}{}", outcome_section(crash_here()), case_section(dying->case_text));
}

/// The earlier handler runs once this one has returned, so that the stack which it prints starts at the crash.
extern "C" void log_and_pass_on(int number, siginfo_t* cause, void* /*context*/) {
  sigaction(number, &earlier_actions[number], nullptr);
  log_crash();
  // A fault happens again by itself, with its address.
  if (cause->si_code <= 0)
    std::raise(number);
}

void report_exit() {
  if (under_way)
    report_failure(under_way->oracle, crash_here(), under_way->case_text);
}

/// An engine installs its own handlers before it runs the first input.
void install_handlers() {
  oracles::publish_activity_to(&activity);
  struct sigaction action{};
  action.sa_sigaction = log_and_pass_on;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
    sigaction(number, &action, &earlier_actions[number]);
  std::atexit(report_exit);
}

} // namespace

void report_failure(std::string_view oracle, const oracles::Outcome& outcome, std::string_view case_text) {
  under_way.reset();
  fmt::print(stderr, "{}{}{}", headline(oracle, outcome), outcome_section(outcome),
             case_text.empty() ? "" : case_section(case_text));
  trap_under_frames(hash_combine(hash_text(oracle), hash_text(triage::symptom(outcome))));
}

LastWords::LastWords(std::string_view oracle, std::string_view case_text) {
  [[maybe_unused]] static const bool installed = (install_handlers(), true);
  under_way = {oracle, case_text};
}

LastWords::~LastWords() { under_way.reset(); }

} // namespace ravel::fuzzers

/// AddressSanitizer calls this before it prints a report.
extern "C" void __asan_on_error() { ravel::fuzzers::log_crash(); } // NOLINT(bugprone-reserved-identifier,readability-*)
