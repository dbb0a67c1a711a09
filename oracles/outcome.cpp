#include "oracles/outcome.h"

#include "support/hash.h"
#include "support/text.h"

#include <algorithm>
#include <csignal>
#include <cstring>

namespace ravel::oracles {
namespace {

constexpr std::string_view kind_names[] = {"wrong-result", "poison", "hang",           "fault",
                                           "leak",         "crash",  "invalid-output", "verdict-mismatch"};

} // namespace

Outcome fail(Kind kind, std::string message, std::string detail) {
  return {Verdict::Fail, kind, std::move(message), std::move(detail)};
}

Outcome skipped(std::string reason) { return {.verdict = Verdict::Skipped, .message = std::move(reason)}; }

Outcome undecided(std::string reason, std::string detail) {
  return {.verdict = Verdict::Undecided, .message = std::move(reason), .detail = std::move(detail)};
}

Outcome internal(std::string message, std::string detail) {
  return {Verdict::Internal, Kind::InvalidOutput, std::move(message), std::move(detail)};
}

Outcome compare_traces(std::span<const ir::Trace> expected, std::span<const ir::Trace> actual) {
  const auto mismatch = ir::first_mismatch(expected, actual);
  if (!mismatch)
    return pass();
  Outcome outcome = fail(Kind::WrongResult, to_string(*mismatch));
  outcome.lane = mismatch->lane;
  outcome.facts.traces = {expected[mismatch->lane], actual[mismatch->lane]};
  for (const ir::Trace& trace : actual) {
    outcome.facts.output = hash_combine(outcome.facts.output, trace.size());
    for (const auto& [tag, value] : trace)
      outcome.facts.output = hash_combine(hash_combine(outcome.facts.output, std::to_underlying(tag)), value);
  }
  return outcome;
}

Outcome tool_failure(const Finished& finished) {
  if (finished.end == Finished::End::TimedOut)
    return {.verdict = Verdict::Fail,
            .kind = Kind::Hang,
            .message = "did not finish in the time allowed",
            .detail = finished.errors,
            .timed_out = true,
            .stalled = finished.stalled};
  // A shell or the dynamic loader exits with these statuses when it cannot start the program, as in the middle of a
  // rebuild.
  if (finished.end == Finished::End::Exited && (finished.code == 126 || finished.code == 127))
    return undecided("a tool could not be started: " + first_line(finished.errors), finished.errors);
  std::string message = crash_message(finished.errors);
  // No fault of a program's own raises this signal. The kernel sends it when the machine or container is out of memory.
  // A shell that wraps the program reports it as 128 plus its number.
  if (message.empty() && finished.code == (finished.end == Finished::End::Signalled ? SIGKILL : 128 + SIGKILL))
    return undecided("a process was killed from outside, perhaps for lack of memory", finished.errors);
  if (message.empty() && finished.end == Finished::End::Signalled)
    message = strsignal(finished.code);
  if (message.empty())
    message = first_line(finished.errors);
  if (message.empty())
    message = fmt::format("exit status {}", finished.code);
  return fail(Kind::Crash, std::move(message), finished.errors);
}

std::string crash_message(std::string_view errors) {
  // The markers that say most about a cause come first. The text before a marker is a program's name or a path.
  constexpr std::string_view markers[] = {
      "ASSERTION FAILED:", "Assertion `",      "Assertion '",    "*** Bad machine code:", "LLVM ERROR:", "UNREACHABLE ",
      "AddressSanitizer:", "MemorySanitizer:", "runtime error:", "terminate called",      "error:"};
  for (std::string_view marker : markers)
    if (const size_t start = errors.find(marker); start != std::string_view::npos)
      return first_line(errors.substr(start));
  return {};
}

std::string explanation(const Outcome& outcome) {
  const auto& traces = outcome.facts.traces;
  if (!traces)
    return outcome.detail;
  const std::string_view rest = trim(outcome.detail);
  return fmt::format("expected: {}\nactual:   {}{}{}", to_string(traces->expected), to_string(traces->actual),
                     rest.empty() ? "" : "\n", rest);
}

std::string_view name(Verdict verdict) {
  constexpr std::string_view names[] = {"pass", "fail", "skipped", "undecided", "internal"};
  return names[static_cast<size_t>(verdict)];
}

std::string_view name(Kind kind) { return kind_names[static_cast<size_t>(kind)]; }

std::optional<Kind> find_kind(std::string_view text) {
  const auto* found = std::ranges::find(kind_names, text);
  return found == std::end(kind_names) ? std::nullopt : std::optional(static_cast<Kind>(found - kind_names));
}

} // namespace ravel::oracles
