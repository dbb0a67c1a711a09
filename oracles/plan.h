#pragma once

#include "oracles/reproducer.h"

#include <functional>
#include <vector>

namespace ravel::oracles {

/// Whose code a step runs. The step's time is counted for that side. A fault is `internal` in Ravel's code, and `fail`
/// in the target's. For `vm` and `structurizer`, the in-tree compiler is the target.
enum class Owner : uint8_t { Ravel, Target };

/// Ravel's own judgement of an artifact.
using Judge = std::function<Outcome(const Artifact&)>;

struct Stage {
  /// The name that a blame and `ravel emit --as` use. A stage that runs one pass has that pass's name.
  std::string name;
  Owner owner = Owner::Ravel;
  std::function<OrOutcome<ArtifactPtr>(ArtifactPtr)> transform;
  /// Optional. Checks the output's validity, on every run.
  Judge verify;
  /// Optional. Runs the output with no help from later stages. Called only after a failure, to find where the program
  /// first went wrong, so every stage that Ravel owns should have one.
  Judge evaluate;
  /// Optional, for a stage of many passes. Given the stage's input and the failure blamed on it, returns that failure
  /// as it first shows, with `blame` set to the pass; or nothing, if no pass can be named. It must be deterministic.
  std::function<std::optional<Outcome>(ArtifactPtr, const Outcome&)> narrow;
  /// The project whose code the stage runs, if the oracle tests more than one.
  std::string project;
};

/// The last step, which gives the verdict. If Ravel owns it (an emulator, an evaluator), a failure is blamed on an
/// earlier stage. If the target does (a driver), it takes the blame when every earlier stage evaluates rightly.
struct Execution {
  std::string name;
  Owner owner = Owner::Ravel;
  Judge run;
};

/// How one oracle checks one input. It may refer to the oracle and the request, and does not outlive them.
struct Plan {
  std::vector<Stage> stages;
  Execution execution;
  /// Optional. Writes a reproducer. It runs the target's code only if the circumstances are `thorough`, and if the
  /// failure is a crash, never in this process.
  std::function<OrOutcome<Reproducer>(const Circumstances&)> reproducer;
  /// Optional. Gives files that may fail as the input does and are easier to read, the best first. For a case they are
  /// its emitted forms, given a lane that fails. For a file in such a form they are tidier spellings of it.
  std::function<std::vector<Standalone>(uint32_t lane)> leaner;
  /// Optional, for a file. It passes if the file is one that Ravel could have emitted: valid, and defined for its
  /// launch.
  std::function<Outcome()> vet;
};

} // namespace ravel::oracles
