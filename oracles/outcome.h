#pragma once

#include "ir/trace.h"
#include "support/process.h"

#include <expected>
#include <optional>
#include <string>
#include <string_view>

namespace ravel::oracles {

enum class Verdict : uint8_t {
  /// The output ran, or was validated, and agreed.
  Pass,
  Fail,
  /// The case is outside the target's stated limits.
  Skipped,
  /// Ravel could not tell. This is never a pass, and never a finding.
  Undecided,
  /// Ravel handed the target something already wrong.
  Internal,
};

enum class Kind : uint8_t { WrongResult, Poison, Hang, Fault, Leak, Crash, InvalidOutput, VerdictMismatch };

/// What a lane should have done, and what it did.
struct LaneTraces {
  ir::Trace expected;
  ir::Trace actual;

  bool operator==(const LaneTraces&) const = default;
};

/// How much of a user's file ran, on the inputs that were compared.
struct Coverage {
  uint32_t blocks_run = 0;
  /// The number of blocks that can be reached from their function's entry.
  uint32_t blocks = 0;

  bool operator==(const Coverage&) const = default;
};

/// The parts of an outcome that code may read. An outcome's `message` and `detail` are for people, or are a tool's own
/// words.
struct Facts {
  /// The traces of the first lane whose trace is wrong.
  std::optional<LaneTraces> traces;
  /// A hash of every lane's actual trace, which tells one wrong result from another. It is 0 if there are no traces.
  uint64_t output = 0;
  /// Where a crash happened: a function, or in a stripped library a place such as `libx.so+0x1f`.
  std::string frame;
  /// The rule of SPIR-V's structured control flow that the output breaks.
  std::string rule;
  /// If the blame is not exact, each stage since the last one that is known to be right.
  std::vector<std::string> suspects;
  /// The projects of those stages, or of the blamed one, if the stages name any.
  std::vector<std::string> projects;
  /// Set when a user's file passes.
  std::optional<Coverage> coverage;
  /// Whether an evaluation is undecided because its result depends on which lanes meet in a cycle.
  bool open_meeting = false;

  bool operator==(const Facts&) const = default;
};

/// How a check ended.
struct Outcome {
  Verdict verdict = Verdict::Pass;
  /// This has a meaning only if the verdict is `Fail` or `Internal`.
  Kind kind = Kind::WrongResult;
  /// One line. Skips and undecided checks are counted by their message, so keep the case's own figures out of those.
  /// For a crash, a fault, invalid output or a verdict mismatch it goes into the signature, without its numbers and
  /// names.
  std::string message;
  /// Anything more that a person needs: inputs, the instruction, a tool's whole output.
  std::string detail;
  /// The first stage or pass after which the program is wrong. `check` fills it in, unless a stage knows better.
  std::string blame;
  /// False if the blame is a stage of many passes, none of which could be named, or if an earlier stage may be at
  /// fault.
  bool exact_blame = true;
  /// A lane that went wrong.
  std::optional<uint32_t> lane;
  /// Whether a hang is only a limit on time that ran out, which a slow case can also cause.
  bool timed_out = false;
  /// Whether that time was spent waiting rather than computing, which a slow machine does not explain.
  bool stalled = false;
  /// Whether it is undecided because the target rightly refuses a user's file. A worker replies with a refusal then.
  bool bad_input = false;
  Facts facts;

  bool passed() const { return verdict == Verdict::Pass; }
  bool failed() const { return verdict == Verdict::Fail; }
  /// Whether the target or Ravel is at fault.
  bool is_fault() const { return failed() || verdict == Verdict::Internal; }
  bool operator==(const Outcome&) const = default;
};

inline Outcome pass() { return {}; }
Outcome fail(Kind kind, std::string message, std::string detail = {});
Outcome skipped(std::string reason);
Outcome undecided(std::string reason, std::string detail = {});
Outcome internal(std::string message, std::string detail = {});

/// A pass, or a wrong result that names the first entry to differ.
Outcome compare_traces(std::span<const ir::Trace> expected, std::span<const ir::Trace> actual);
/// The crash or hang of a tool that did not succeed, with the line of its output that best names the cause.
Outcome tool_failure(const Finished& finished);
/// The line of a dying program's standard error that best names the cause; empty if none does.
std::string crash_message(std::string_view errors);

/// The lines that follow the message, for a person: the traces, and the detail.
std::string explanation(const Outcome& outcome);

/// A value, or the outcome that ends the check early.
template <class T>
using OrOutcome = std::expected<T, Outcome>;

std::string_view name(Verdict verdict);
std::string_view name(Kind kind);
std::optional<Kind> find_kind(std::string_view text);

} // namespace ravel::oracles
