#pragma once

#include "harness/workers/job.h"
#include "support/files.h"

namespace ravel::harness {

/// The newest version of `finding.json` and `summary.json`.
constexpr int results_format_version = 1;

std::string_view ravel_version();

/// Stands for an oracle in a finding that the user's own `--test` command made. No case can name it.
constexpr const char* user_predicate_name = "test";

/// An input that failed, with all that is needed to fail it again.
struct Failure {
  /// With every setting that was used.
  Selection selection;
  std::string version;
  Specimen specimen;
  oracles::Outcome outcome;
  /// Whether it failed in only some fresh workers.
  bool flaky = false;
  /// Whether it passes on the baseline build, if there is one.
  std::optional<bool> regressed;
};

/// The reduced input, tried with another setting, version or driver.
struct Trial {
  /// As in `cpu=gfx900` or `LLVM 19.1.7`.
  std::string change;
  /// `pass`, `fail`, `fail differently`, or another verdict.
  std::string result;
};

/// What `finding.json` holds.
struct Finding {
  /// Follows from the signature alone.
  std::string id;
  std::string signature;
  /// The oracle and the settings that the reduced input fails with.
  Selection selection;
  std::string version;
  /// Of the reduced input. The verdict is `Fail`, or `Internal` for a fault of Ravel's own.
  oracles::Outcome outcome;
  /// The id of the known issue that it matches, or empty.
  std::string known_issue;
  bool flaky = false;
  std::optional<bool> regressed;
  /// False if the reduction was cut short or could not be made.
  bool fully_reduced = true;
  /// Names in the finding's folder.
  std::string reduced_file;
  std::string reproducer_file;
  size_t blocks = 0;
  size_t instructions = 0;
  uint32_t tries = 0;
  std::vector<Trial> trials;

  bool internal() const { return outcome.verdict == oracles::Verdict::Internal; }
  bool is_new() const { return known_issue.empty(); }
  /// Within a run's folder: `findings/ID`, or `internal/ID`.
  Path folder() const { return Path(internal() ? "internal" : "findings") / id; }
};

/// A readable prefix, and a hash of the signature.
std::string finding_id(const oracles::Outcome& outcome, std::string_view signature);

/// Settings that can run any program: a command, or options that can load a plugin. Only the command line and the
/// configuration give them, never a case or a finding, which may have come from a stranger.
constexpr std::array<const char*, 2> unsafe_settings{"command", "flags"};

/// The options that make `ravel` use these tools.
std::vector<std::string> tool_options(const oracles::Tools& tools);
/// The shell command that checks the finding again. `folder` is the finding's own.
std::string replay_command(const Finding& finding, const Path& folder, std::string_view program = "ravel");

} // namespace ravel::harness
