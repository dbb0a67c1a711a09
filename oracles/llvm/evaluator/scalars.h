#pragma once

#include "oracles/llvm/evaluator/cell.h"

#include <llvm/ADT/APInt.h>

#include <span>

namespace llvm {
class Instruction;
}

namespace ravel::llvm_ir {

/// One scalar operation of any width. Floats travel as their bits.
struct Scalars {
  const llvm::Instruction& source;
  uint32_t result_width = 0;
  llvm::APInt a{1, 0}, b{1, 0}, c{1, 0};
  /// What the operation itself adds to its operands' taint.
  Level level = Level::Defined;
  bool undefined = false;

  void poison_if(bool condition) { level = condition ? Level::Poison : level; }
  void open_if(bool condition) { level = std::max(level, condition ? Level::Open : Level::Defined); }
};

struct ScalarOp {
  /// An instruction's opcode, or an intrinsic's id.
  unsigned id = 0;
  llvm::APInt (*compute)(Scalars&) = nullptr;
};

inline const ScalarOp* find_op(std::span<const ScalarOp> table, unsigned id) {
  const auto row = std::ranges::find(table, id, &ScalarOp::id);
  return row == table.end() ? nullptr : &*row;
}

std::span<const ScalarOp> integer_instructions();
std::span<const ScalarOp> integer_intrinsics();
/// The operations that give the second result of each `with.overflow` intrinsic.
std::span<const ScalarOp> overflow_bits();
/// What each `vector.reduce` intrinsic does to two elements.
std::span<const ScalarOp> reductions();
std::span<const ScalarOp> float_instructions();
std::span<const ScalarOp> float_intrinsics();
/// What memory holds after each atomic update, by its `AtomicRMWInst::BinOp`.
std::span<const ScalarOp> atomic_updates();

} // namespace ravel::llvm_ir
