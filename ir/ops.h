#pragma once

#include "ir/types.h"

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
  LaneId, GroupId, Input, InputAt, LaneInput, Load, Store, Emit, Yielded,
  Call, CallIndirect,
  // clang-format on
};

/// The type of an operand or result. An op has one type variable, T.
enum class Slot : uint8_t {
  None,
  T,
  I1,
  I32,
  Ref,
  /// An integer type wider than T.
  Wider,
  /// An integer type narrower than T.
  Narrower,
};

/// What T may be.
enum class TypeClass : uint8_t { Unused, Word /* i32, i64 */, Integer /* i1, i32, i64 */, Any };

enum class Immediate : uint8_t {
  None,
  /// The constant, zero-extended.
  Bits,
  /// How an emitter spells a copy, below `copy_spellings`. Each takes it modulo the spellings that it knows.
  Spelling,
  /// 0, 1 or 2, for x, y or z.
  Dimension,
  /// Below the number of uniform input words.
  InputWord,
  /// Below the number of words in a lane's row.
  LaneWord,
};
constexpr uint32_t copy_spellings = 8;

enum class Effect : uint8_t {
  /// The result depends on the operands alone.
  Pure,
  /// Reads the launch or the inputs, which never change.
  ReadsLaunch,
  ReadsArray,
  WritesArray,
  WritesTrace,
  /// Operands and results follow the callee. `call_indirect` first takes an `i32`, which is masked to pick a callee.
  Calls,
};

/// What a pure op computes from.
struct Operands {
  std::array<uint64_t, 3> bits{};
  uint64_t immediate = 0;
  /// The first operand's type.
  Type type = Type::I32;
};

struct OpInfo {
  Op op;
  std::string_view name;
  TypeClass types;
  Slot result;
  std::array<Slot, 3> operands;
  /// For pure ops. The caller masks the result to its type.
  uint64_t (*compute)(const Operands&) = nullptr;
  Immediate immediate = Immediate::None;
  Effect effect = Effect::Pure;
  /// Appears only in the pipeline's output, never in a generated case.
  bool pipeline_only = false;

  constexpr size_t operand_count() const {
    return operands[0] == Slot::None ? 0 : operands[1] == Slot::None ? 1 : operands[2] == Slot::None ? 2 : 3;
  }
};

std::span<const OpInfo> op_table();
const OpInfo& info(Op op);
std::optional<Op> find_op(std::string_view name);

/// Whether T may be `type`.
bool admits(TypeClass types, Type type);
/// Whether a value of type `type` may stand in `slot` when T is `t`.
bool fits(Slot slot, Type t, Type type);

} // namespace ravel::ir
