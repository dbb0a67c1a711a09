#include "fuzzers/targets/runtime/in_child.h"

#include "fuzzers/targets/runtime/sanitizer.h"
#include "oracles/activity.h"
#include "oracles/triage/outcome_json.h"
#include "oracles/triage/signature.h"
#include "support/assert.h"
#include "support/code_address.h"
#include "support/descriptor.h"
#include "support/text.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <cerrno>
#include <cmath>
#include <csignal>

namespace ravel::fuzzers {
namespace {

/// What the child leaves in shared memory, for the parent to read once the child has died.
struct Remains {
  oracles::ActivityRecord activity;
  void* crashed_at = nullptr;
};
Remains* remains = nullptr;

_Unwind_Reason_Code note_interrupted_frame(_Unwind_Context* frame, void* /*unused*/) {
  int was_interrupted = 0;
  const _Unwind_Ptr place = _Unwind_GetIPInfo(frame, &was_interrupted);
  if (was_interrupted == 0)
    return _URC_NO_REASON;
  remains->crashed_at = reinterpret_cast<void*>(place); // NOLINT(performance-no-int-to-ptr)
  return _URC_END_OF_STACK;
}

extern "C" void note_place_and_die(int number) {
  _Unwind_Backtrace(note_interrupted_frame, nullptr);
  std::raise(number);
}

void note_error_and_die(AddressError error) {
  remains->crashed_at = error.place;
  fmt::print(stderr, "AddressSanitizer: {}\n", error.description);
  _exit(1);
}

/// Replaces the child's signal handlers. The handlers that a child inherits would save the input as a crash, and spend
/// seconds on a stack trace.
void die_quietly() {
  hide_death_from_engine();
  on_address_error(note_error_and_die);
  struct sigaction action{};
  action.sa_handler = note_place_and_die;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP})
    set_signal_action(number, action);
  action.sa_handler = SIG_DFL;
  for (const int number : {SIGABRT, SIGALRM, SIGINT, SIGTERM})
    set_signal_action(number, action);
  std::atexit([] { _exit(1); });
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/// Names the function that holds `place` by its offset.
std::string function_at(void* place) {
  const std::optional<size_t> offset = function_offset(place);
  return offset ? fmt::format("+{:#x}", *offset) : "no function";
}

oracles::Outcome cause_of_death(int status, std::string errors, const Remains& left) {
  Finished finished{.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status), .errors = std::move(errors)};
  if (WIFSIGNALED(status))
    finished.end = finished.code == SIGALRM ? Finished::End::TimedOut : Finished::End::Signalled;
  oracles::Outcome outcome = oracles::tool_failure(finished);
  outcome.blame = left.activity.name[0] != 0 ? left.activity.name.data() : "harness";
  if (left.activity.owner == oracles::Owner::Ravel)
    outcome.verdict = oracles::Verdict::Internal;
  if (left.crashed_at != nullptr)
    outcome.facts.frame = function_at(left.crashed_at);
  // MSan and UBSan have no hook that gives the place of an error, but their reports end with it.
  else if (const size_t summary = finished.errors.rfind("SUMMARY: "); summary != std::string::npos)
    outcome.facts.frame = triage::normalise(first_line(finished.errors.substr(summary)));
  return outcome;
}

} // namespace

void to_json(Json& out, const ChildCheck& checked) {
  out = {{"outcome", checked.answer.outcome}, {"applied", checked.answer.applied}, {"died", checked.died}};
}

void from_json(const Json& in, ChildCheck& checked) {
  in.at("outcome").get_to(checked.answer.outcome);
  in.at("applied").get_to(checked.answer.applied);
  in.at("died").get_to(checked.died);
}

ChildCheck in_child(const std::function<oracles::Cured()>& check, std::optional<double> seconds) {
  const Descriptor answer = Descriptor::in_memory();
  const Descriptor errors = Descriptor::in_memory();
  void* shared = mmap(nullptr, sizeof(Remains), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  RAVEL_ASSERT(shared != MAP_FAILED);
  remains = new (shared) Remains();
  std::fflush(nullptr);
  const pid_t child = fork();
  RAVEL_ASSERT(child >= 0);
  if (child == 0) {
    dup2(errors.get(), STDERR_FILENO);
    die_quietly();
    if (seconds)
      alarm(static_cast<unsigned>(std::ceil(*seconds)));
    oracles::publish_activity_to(&remains->activity);
    RAVEL_ASSERT(answer.write(json_text(ChildCheck{check()})));
    _exit(0);
  }
  int status = 0;
  // libFuzzer's timer interrupts the wait.
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  const Remains left = *std::exchange(remains, nullptr);
  munmap(shared, sizeof(Remains));
  const std::string text = answer.contents();
  if (status != 0 || text.empty())
    return {{cause_of_death(status, errors.contents(), left)}, true};
  return Json::parse(text).get<ChildCheck>();
}

} // namespace ravel::fuzzers
