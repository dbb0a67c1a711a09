#pragma once

#include "ir/types.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace ravel::ir {

/// The rows of the op table, in its order. docs/case-format.md gives each meaning in words.
enum class Op : uint8_t {
  // clang-format off
  Const, Poison, Copy,
  Add, Sub, Mul, And, Or, Xor, Not, Shl, LShr, AShr, UMin, UMax, SMin, SMax, PopCount,
  Eq, Ne, ULt, ULe, SLt, SLe,
  Select, ZExt, SExt, Trunc, Box, Unbox,
  UDiv, URem, SDiv, SRem,
  Abs, UMulHigh, SMulHigh, UAddSat, USubSat, SAddSat, SSubSat,
  UAddOverflow, USubOverflow, UMulOverflow, SAddOverflow, SSubOverflow, SMulOverflow,
  Clz, Ctz, BitReverse, ByteSwap, FShl, FShr, UField, SField, SetField,
  FAdd, FSub, FMul, Fma, FDiv, FSqrt, FNeg, FAbs, FMin, FMax, FFloor, FCeil, FTrunc, FRound,
  FEq, FNe, FLt, FLe, SToF, UToF, FToS, FToU, FConvert,
  Bitcast, Compose, Extract, Insert, ExtractAt, InsertAt, Shuffle,
  Advance, Flatten, Read, Write,
  WaveLane, WaveEcho, Ballot, VoteAny, VoteAll, VoteEqual, Elect, FirstLane, ReadLane, ShuffleLane, ShuffleXor,
  WaveReduce, WaveScan, WavePrefix, Barrier, SharedLoad, SharedStore, Atomic, AtomicChain, AtomicFetch,
  LaneId, GroupId, Input, InputAt, LaneInput, Load, Store, Emit, Yielded, Save, Restore,
  Call, CallIndirect,
  // clang-format on
};

/// The type of an operand or result. An op has one type variable, T. Where T is a vector, the slots from `Mask` to
/// `OtherFloat` are vectors of its length.
enum class Slot : uint8_t {
  None,
  T,
  I1,
  I32,
  Ref,
  FlatPointer,
  /// An `i1`, or a vector of them.
  Mask,
  /// An integer type wider than T.
  Wider,
  /// An integer type narrower than T.
  Narrower,
  AnyWord,
  OtherFloat,
  /// A `Mask`, or one `i1` for all of T.
  Condition,
  /// Any number or vector of numbers.
  Stored,
  /// Any number or vector of numbers that has as many bytes as T.
  SameSize,
  /// T's member at the immediate.
  Member,
  /// One operand for each member of T.
  Members,
  /// A vector of T's elements, of any length.
  Shuffled,
};

/// What T may be. The classes up to `Any` also admit vectors of their scalars.
enum class TypeClass : uint8_t {
  Unused,
  Word,
  /// A word or an `i1`.
  Integer,
  Float,
  Number,
  /// A word, or a pointer that is not flat.
  Ordered,
  /// An `Ordered` type, or an `i1`.
  Comparable,
  NoRef,
  Any,
  ScalarInteger,
  ScalarWord,
  Vector,
  Composite,
  Pointer,
  /// A pointer that can be written through.
  Writable,
  /// A pointer to private or to global memory.
  Flattenable,
};

enum class Immediate : uint8_t {
  None,
  /// The constant, zero-extended. Each element of a vector holds it, and an aggregate can only be zero.
  Bits,
  /// How an emitter spells a copy, below `copy_spellings`. Each emitter takes it modulo the number of spellings that it
  /// knows.
  Spelling,
  /// 0, 1 or 2, for x, y or z.
  Dimension,
  /// The position of one of the uniform input words.
  InputWord,
  /// The position of a word in a lane's row of inputs.
  LaneWord,
  /// The position of one of T's members.
  Member,
  /// A hexadecimal digit for each element of the result, with the lowest digit for the first. Each digit picks an
  /// element from the two operands laid end to end.
  Picks,
  /// A number of bytes: a power of two, up to `max_alignment`.
  Bytes,
  /// A slot of the program's frame that has the type T.
  FrameSlot,
  /// A `Combiner`, written as its op's name.
  Combiner,
  /// An `Idiom`, written as its name.
  Idiom,
  /// A mask that is xored with a lane's number. It is less than both the wave size and `shuffle_lanes`.
  LaneMask,
};
constexpr uint32_t copy_spellings = 8;
/// Every memory starts at a multiple of this many bytes.
constexpr uint32_t max_alignment = 16;

constexpr uint32_t shuffle_pick(uint64_t picks, uint32_t position) { return (picks >> (4 * position)) & 15; }

enum class Effect : uint8_t {
  /// The result depends on the operands alone.
  Pure,
  /// Reads the launch or the inputs, which never change.
  ReadsLaunch,
  ReadsMemory,
  WritesMemory,
  WritesTrace,
  /// Operands and results follow the callee. `call_indirect` first takes an `i32`, which is masked to pick a callee.
  Calls,
  /// Gives its operand back, by way of wave ops that any set of lanes may run together.
  Echoes,
  /// The result depends on the other lanes of the wave that meet there.
  MeetsWave,
  /// Waits for the whole group.
  MeetsGroup,
  ReadsShared,
  WritesShared,
};

/// Whether a lane needs the others of its group to get past the op.
constexpr bool interacts(Effect effect) { return effect >= Effect::MeetsWave; }
/// Whether the op does more than give a result.
constexpr bool has_side_effect(Effect effect) {
  return effect == Effect::WritesMemory || effect == Effect::WritesTrace || effect == Effect::Calls ||
         effect == Effect::MeetsGroup || effect == Effect::WritesShared;
}

constexpr size_t max_operands = 4;

/// What a pure op computes one element from.
struct Operands {
  std::array<uint64_t, max_operands> bits{};
  uint64_t immediate = 0;
  /// The first operand's type.
  Type type = Type::I32;
};

struct OpInfo {
  Op op;
  std::string_view name;
  /// The features that the op needs beyond those of its types.
  Features features;
  TypeClass types;
  Slot result;
  std::array<Slot, max_operands> operands;
  /// Computes one element of a pure op on integers, and is null for other ops. The caller masks the result to its type.
  uint64_t (*compute)(const Operands&) = nullptr;
  Immediate immediate = Immediate::None;
  Effect effect = Effect::Pure;
  /// Whether the op appears only in the pipeline's output, and never in a generated case.
  bool pipeline_only = false;

  constexpr size_t operand_count() const { return std::ranges::find(operands, Slot::None) - operands.begin(); }
  /// Whether this is an op on floats, whose meaning is in ir/floats.cpp.
  constexpr bool on_floats() const { return types == TypeClass::Float || result == Slot::OtherFloat; }
};

std::span<const OpInfo> op_table();
const OpInfo& info(Op op);
std::optional<Op> find_op(std::string_view name);

/// Whether T may be `type`.
bool admits(TypeClass types, Type type);
/// Whether a value of type `type` may stand in `slot` when T is `t`. `position` says which member is meant.
bool fits(Slot slot, Type t, Type type, uint64_t position = 0);

} // namespace ravel::ir
