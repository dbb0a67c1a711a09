#pragma once

#include "oracles/check.h"

namespace ravel::harness {

using oracles::InputFile;
using oracles::Registry;

/// An oracle, the settings chosen for it so far, and the builds that it is to use.
struct Selection {
  ir::OracleChoice choice;
  oracles::Tools tools;

  bool operator==(const Selection&) const = default;
};

/// What a worker is asked to do. It answers with one reply, or for `Fuzz` with one for each case.
struct Job {
  enum class Task : uint8_t {
    /// Opens the oracle. The reply's text is its version.
    Probe,
    /// The reply's text has a line such as `cpu=gfx950` for each value that a campaign would draw, and the build lacks.
    Survey,
    /// The reply's text has a line for each file of code that the system under test is made of.
    Identify,
    /// Opens nothing. The reply is a refusal if the input is not for this oracle at all.
    Applies,
    Check,
    /// A check whose reply's text lists what the execution did.
    Trace,
    /// The reply's text shows the output of `stage`, and the reply's `input` holds that output as a file.
    Emit,
    /// The reply holds the oracle's reproducer for `circumstances`.
    Reproduce,
    /// The reply holds the input's leaner forms (see `Plan::leaner`), for the lane in `circumstances`.
    Lean,
    /// The reply holds the stages' outputs, as far as the failure in `circumstances` lets them run.
    Intermediates,
    /// A check, with at most one of `cures`. If it passes, the reply has the last stage's output, as for `Emit`.
    Contrast,
    /// Generates and checks `count` cases, from number `first`.
    Fuzz,
    /// Only generates case number `first`.
    Generate,
    /// The reply's text is the case that the input's bytes mean to the oracle's fuzz target.
    Decode,
  };

  Task task = Task::Check;
  Selection selection;
  InputFile input;
  std::string stage;
  uint64_t first = 0;
  uint32_t count = 1;
  /// Whether `Fuzz` first hands the oracle all its cases as one batch.
  bool screen = false;
  /// Whether the input is a user's, which the oracle may refuse as bad input.
  bool admit = false;
  /// Whether the job runs in a process that has done nothing else, and loads external tools afresh.
  bool fresh = false;
  /// Scales the limits on time.
  double time_factor = 1;
  oracles::Blame blame = oracles::Blame::Find;
  /// The cures to apply in a `Check`, and whether it goes on if they change nothing, as for `oracles::check_cured`.
  std::vector<std::string> cures;
  bool cures_optional = false;
  /// Whether a `Check` first runs the plan's `vet`. If that does not pass, the outcome is `undecided`.
  bool vetted = false;
  oracles::Circumstances circumstances;
};

struct Reply {
  /// If set, the oracle is missing or the input is bad, and the outcome is `undecided`.
  std::optional<Error> refusal;
  /// Whether the refusal comes from a tool or a machine that does not work.
  bool broken = false;
  oracles::Outcome outcome;
  /// The settings used, less those that are empty. They are absent if the worker died.
  std::optional<ir::Settings> settings;
  /// A generated case, if it was asked for or did not pass.
  std::optional<InputFile> input;
  std::string text;
  std::optional<oracles::Reproducer> reproducer;
  std::vector<oracles::Standalone> leaner;
  uint32_t batch_size = 1;
  double target_seconds = 0;
  double harness_seconds = 0;
  /// The part of those two times that went into finding a blame, on the wall clock.
  double blame_seconds = 0;
  /// How long the worker was busy with the job, on the wall clock.
  double seconds = 0;
  /// The release under test, in the reply to a `Probe`.
  oracles::Release release;
  /// Those of the job's cures that changed something.
  std::vector<std::string> applied;
  std::vector<InputFile> intermediates;
};

} // namespace ravel::harness
