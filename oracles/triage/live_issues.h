#pragma once

#include "oracles/cured_check.h"
#include "oracles/triage/known_issues.h"

namespace ravel::triage {

/// One check, on the build under test.
struct Attempt {
  ir::OracleChoice choice;
  oracles::InputFile input;
  /// The names of the cures to apply, as for `oracles::check_cured`.
  std::vector<std::string> cures;
  /// Whether the check may well hang, and should otherwise be quick, so that a fraction of the usual time is enough.
  bool hangs = false;
};

/// Runs attempts, in parallel if it can. One that cannot be run is `undecided`.
using Checker = std::function<std::vector<oracles::Cured>(std::vector<Attempt>)>;

struct Observed {
  Attempt attempt;
  oracles::Outcome outcome;
};

/// The same attempt with a symptom's cure too. The result is absent if the attempt has that cure already.
std::optional<Attempt> with_cure(Attempt attempt, const Symptom& symptom);

/// What the replay of a symptom's cases has shown.
struct Replay {
  enum class State : uint8_t {
    /// A reproducer fails as described, its cure works, and the twins pass. Only then may the symptom claim a failure.
    Live,
    /// No reproducer fails.
    Absent,
    /// A reproducer fails as described, on a release that should have the fix.
    Regressed,
    /// Something else is wrong on this build, which `doubt` names.
    Doubtful,
  };

  State state = State::Absent;
  std::string doubt;
  /// The reproducers that fail as described.
  std::vector<Observed> shown;
};

/// Which known issues one oracle has on one build. A version number cannot tell that, so their cases are replayed.
class LiveIssues {
public:
  struct Entry {
    const KnownIssue* issue;
    const Symptom* symptom;
    /// This is absent until the replay has been needed.
    std::optional<Replay> replay;

    bool is(Replay::State state) const { return replay && replay->state == state; }
  };
  using Reader = std::function<Result<std::string>(const Path&)>;

  /// The issues and the registry must outlive it. The text settings of `selected`, such as a device or a command, say
  /// what is under test, and so take the place of those in the issues' cases.
  LiveIssues(std::span<const KnownIssue> issues, ir::OracleChoice selected, const oracles::Release& release,
             oracles::Registry registry, Reader read = read_file);

  /// Replays the symptoms that are `wanted` and have not been replayed. An error names a case that cannot be read.
  Result<> replay(const Checker& check, const std::function<bool(const Entry&)>& wanted = {});

  /// The check that one of an entry's reproducers stands for on this build.
  Result<Attempt> reproducer(const Path& file, const Entry& entry) const;

  /// The pass whose input a symptom's cure edits. It is empty for any other cure.
  std::string edited_pass(const Symptom& symptom) const;

  /// The symptoms that concern this oracle.
  std::span<const Entry> entries() const { return entries_; }

private:
  Result<Attempt> attempt_of(const Path& file, const Entry& entry) const;
  Result<> run_reproducers(const Checker& check, std::span<Entry* const> entries) const;
  Result<> run_controls(const Checker& check, std::span<Entry* const> entries) const;

  ir::OracleChoice selected_;
  oracles::Release release_;
  oracles::Registry registry_;
  Reader read_;
  std::vector<Entry> entries_;
};

} // namespace ravel::triage
