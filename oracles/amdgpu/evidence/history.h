#pragma once

// What one wave did, as one of its lanes saw it: each instruction with the words that it read and wrote, and for each
// word that it read, the instruction that had written it.

#include "oracles/emulator/dispatch.h"

namespace ravel::amdgpu {

/// A position in a history.
using StepIndex = size_t;

/// A word of a register or of scratch.
struct Place {
  enum class Kind : uint8_t { Scalar, Vector, Scratch };

  Kind kind = Kind::Scalar;
  uint32_t number = 0;
  /// The lane's position within the wave. It is 0 for a scalar register.
  uint32_t lane = 0;

  bool is_exec() const { return kind == Kind::Scalar && (number | 1) == exec_register + 1; }
  auto operator<=>(const Place&) const = default;
};

struct Input {
  Place place;
  Shadowed value;
  /// The step that last wrote the word. It is absent if the word is as it was when the wave started.
  std::optional<StepIndex> writer;
  /// Whether only the lane's own bit counts.
  bool is_mask = false;
};

struct Output {
  Place place;
  Shadowed value;
};

struct Step {
  uint64_t pc = 0;
  std::string text;
  /// EXEC as it is when the step starts.
  LaneMask exec = 0;
  /// Whether the lane takes part in the program, before the step and after it. Turning on every lane to save a register
  /// does not change that.
  bool active = false;
  bool active_after = false;
  /// Whether the step runs with every lane turned on for such a purpose, or starts or ends such a stretch of code.
  bool whole_wave = false;
  /// Whether each bit of its result comes from the same bit of its sources.
  bool bitwise = false;
  /// Whether it only moves a word.
  bool moves = false;
  bool stores_watched = false;
  std::vector<Input> inputs;
  std::vector<Output> outputs;

  std::string_view mnemonic() const { return std::string_view(text).substr(0, text.find(' ')); }
};

struct History {
  std::vector<Step> steps;
  /// The lane's position in its wave, and the wave's size.
  uint32_t lane = 0;
  uint32_t lanes = 0;
  Completion completion;

  /// A word's bit for the lane, if the word is a lane mask or the half of one that has that bit.
  bool bit_of(uint64_t word) const { return ((word >> (lane % 32)) & 1) != 0; }
};

/// Runs a dispatch, and records the wave of one lane. Only the start of a very long run is kept.
History record(const Kernel& kernel, Decoder& decoder, const Dispatch& dispatch, uint32_t lane, Experiment experiment);

/// The name of a place, as in `s4`, `v2` or `scratch+8`.
std::string to_string(const Place& place);

} // namespace ravel::amdgpu
