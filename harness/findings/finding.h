#pragma once

#include "harness/workers/job.h"
#include "support/files.h"

#include <set>

namespace ravel::harness {

/// The newest version of `finding.json` and `summary.json`.
constexpr int results_format_version = 1;

std::string_view ravel_version();

/// Stands for an oracle in a finding that the user's own `--test` command made. No case can name it.
constexpr const char* user_predicate_name = "test";

/// What the input of a failure does on the build named with `--against`.
enum class OnBaseline : uint8_t {
  /// No such build was named, or it has no other version of what this oracle tests.
  NotTried,
  Passes,
  /// It fails with the same symptom, so the failure was already there.
  FailsAlike,
  /// It fails in another way or is not decided, which says nothing about this failure.
  Differs,
};

/// An input that failed, with all that is needed to fail it again.
struct Failure {
  /// The oracle and its tools, with every setting that was used.
  Selection selection;
  std::string version;
  InputFile input;
  oracles::Outcome outcome;
  /// Whether the input failed in only some fresh workers.
  bool flaky = false;
  OnBaseline on_baseline = OnBaseline::NotTried;
  oracles::Release release;
  /// The cures that it fails in spite of. No finding has any.
  std::vector<std::string> cures;
};

/// The reduced input, tried with another setting, version or driver.
struct Trial {
  /// What was changed, as in `cpu=gfx900` or `LLVM 19.1.7`.
  std::string change;
  /// `pass`, `fail`, `fail differently`, or another verdict.
  std::string result;
  /// Whether the change is to another release, and not to a setting.
  bool other_release = false;
  /// If the input fails differently, this says how. If it is not decided, this says why.
  std::string how;
};

/// Another reduced case of a finding's cause.
struct Variant {
  /// The name of the case's file in the finding's folder.
  std::string file;
  oracles::Outcome outcome;
};

/// What came of trying a finding's case from source code.
struct FromSource {
  enum class State : uint8_t { Shows, Absent, NotTried };

  State state = State::NotTried;
  /// A clause for the report. Depending on the state, it gives the evidence that this is the same bug, what was tried,
  /// or why nothing could be tried.
  std::string why;

  // The remaining members are set only if the bug shows from source.

  ir::OracleChoice choice;
  std::string version;
  /// The names of files in the finding's folder.
  std::string case_file;
  std::string reproducer_file;
  std::vector<std::string> attachments;
  /// The command that runs the reproducer.
  std::string command;

  bool shows() const { return state == State::Shows; }
  /// The result as a sentence for a report.
  std::string in_words() const;
};

/// What `finding.json` holds.
struct Finding {
  /// The id follows from the signature alone.
  std::string id;
  std::string signature;
  /// A title as a person would write it. Release 0.1.0 stored none.
  std::string title;
  /// The oracle and the settings that the reduced input fails with.
  Selection selection;
  std::string version;
  /// The outcome of the reduced input. The verdict is `Fail`, or `Internal` for a fault of Ravel's own.
  oracles::Outcome outcome;
  /// The id of the known issue that it matches, or empty.
  std::string known_issue;
  bool flaky = false;
  OnBaseline on_baseline = OnBaseline::NotTried;
  /// This is false if the reduction was cut short or could not be made.
  bool fully_reduced = true;
  /// The names of files in the finding's folder.
  std::string reduced_file;
  std::string reproducer_file;
  size_t blocks = 0;
  size_t instructions = 0;
  uint32_t tries = 0;
  std::vector<Trial> trials;
  /// The digest of the build that it was found on. Release 0.1.0 stored none.
  std::string build;
  /// Whether the finding has a setting that is unsafe to take from a file, so that the user must give it again for a
  /// replay.
  bool has_unsafe_setting = false;
  /// The file of the nearest case that passes, if there is one.
  std::string passing_file;
  /// The features of the case, and the settings, that reduction could not remove.
  std::set<std::string> needs;
  /// The known issues that it looks like, and has not been shown to be.
  std::set<std::string> resembles;
  /// Those of the oracle's cures that make the reduced case pass.
  std::set<std::string> cured_by;
  std::vector<Variant> variants;
  /// The `failure_digest` of each failure that was counted for this finding. None is kept if the message alone tells
  /// the cause.
  std::set<std::string> failures;
  /// Whether the bug shows from source code. It is absent if source cannot reach the oracle's target, or if the finding
  /// has not yet been given its proof.
  std::optional<FromSource> from_source;

  bool shows_from_source() const { return from_source && from_source->shows(); }
  bool internal() const { return outcome.verdict == oracles::Verdict::Internal; }
  bool is_new() const { return known_issue.empty(); }
  /// Whether the finding is a reason for `--fail-on-new` to fail.
  bool needs_attention() const { return internal() || (is_new() && on_baseline != OnBaseline::FailsAlike); }
  /// The finding's folder within a run's: `findings/ID`, or `internal/ID`.
  Path folder() const { return Path(internal() ? "internal" : "findings") / id; }
};

/// A finding's id, which is a readable prefix and a hash of the signature.
std::string finding_id(const oracles::Outcome& outcome, std::string_view signature);
/// A finding's id, with a prefix made from any text.
std::string finding_id(std::string_view title, std::string_view signature);

/// The options that make `ravel` use these tools.
std::vector<std::string> tool_options(const oracles::Tools& tools);
/// The options of `tool_options`, and those that name the user's target files.
std::vector<std::string> replay_options(const oracles::Tools& tools);
/// The shell command that checks the finding again. `folder` is the finding's own.
std::string replay_command(const Finding& finding, const Path& folder, std::string_view program = "ravel");

} // namespace ravel::harness
