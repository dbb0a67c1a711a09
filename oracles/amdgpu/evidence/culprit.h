#pragma once

// Finds the instruction at which a lane first goes wrong. Nothing says what each register should hold, so each search
// follows a wrong value back from where it shows, by the best evidence that there is. docs/amdgpu.md describes them.

#include "oracles/amdgpu/evidence/history.h"

namespace ravel::amdgpu {

struct Culprit {
  StepIndex step = 0;
  /// What goes wrong there, as a sentence.
  std::string reason;
  /// The other steps that explain the failure: those that lead from the culprit to the symptom, and one that spoilt the
  /// culprit's input.
  std::vector<StepIndex> related;
};

/// For a step with an undefined input: the step that first read what was never written. For any other step there is no
/// culprit.
std::optional<Culprit> first_read_of_junk(const History& history, StepIndex symptom);

/// For code that is right if the lane runs alone: the first step at which the lane's two runs differ in a way that
/// leads to the symptom. `symptom` is absent if a store is missing.
std::optional<Culprit> first_difference(const History& together, const History& alone,
                                        std::optional<StepIndex> symptom);

/// For code that is wrong even if the lane runs alone: the first step at which the stored value is no longer computed
/// as other, right code computes it.
Culprit first_departure(const History& wrong, StepIndex wrong_store, const History& right, StepIndex right_store);

/// The last step that stored to the watched address.
std::optional<StepIndex> watched_store(const History& history);

/// A value as a step's lane sees it: a word, or a bit of a mask.
std::string value_text(const History& history, Shadowed value, bool is_mask);

} // namespace ravel::amdgpu
