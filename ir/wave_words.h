#pragma once

#include "ir/ops.h"

// The immediates of wave ops and atomics that are written as names. docs/waves.md gives their meanings.

namespace ravel::ir {

/// How a reduction, a scan or an atomic makes one value of two. Each is associative and commutative.
enum class Combiner : uint8_t { Add, And, Or, Xor, UMin, UMax, SMin, SMax };
inline constexpr std::array combiner_ops{Op::Add, Op::And, Op::Or, Op::Xor, Op::UMin, Op::UMax, Op::SMin, Op::SMax};

constexpr Op op_of(Combiner combiner) { return combiner_ops[std::to_underlying(combiner)]; }
uint64_t combine(Combiner combiner, Type type, uint64_t a, uint64_t b);
/// The value that leaves any other unchanged when the two are combined.
uint64_t identity(Combiner combiner, Type type);

/// How `wave_echo` gets its operand back. Those up to `IfAny` take an `i1`, and the others a word.
enum class Idiom : uint8_t {
  // clang-format off
  BallotBit, InverseBallot, AnyAnd, AllOr, IfAny,
  OwnShuffle, Scans, Bound, Count, Uniform, Waterfall, FlaggedWaterfall,
  // clang-format on
};
constexpr bool takes_flag(Idiom idiom) { return idiom <= Idiom::IfAny; }

constexpr bool has_loop(Idiom idiom) { return idiom >= Idiom::Waterfall; }

/// The names of an immediate's values, in order. The list is empty if the immediate is written as a number.
std::span<const std::string_view> immediate_words(Immediate immediate);

/// A shuffle stays within a run of this many lanes, since some chips cannot cross the halves of a wave of 64.
constexpr uint32_t shuffle_lanes = 32;
/// `atomic_chain` scrambles a word `w` as `(w * w) ^ (w >> chain_shift)`.
constexpr uint32_t chain_shift = 3;

} // namespace ravel::ir
