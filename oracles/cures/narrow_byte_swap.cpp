#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [&](ir::FunctionId /*function*/, const Cursor& cursor, ir::Instruction& old) {
    const bool shifts = old.op == ir::Op::LShr || old.op == ir::Op::FShl || old.op == ir::Op::FShr;
    if ((old.op != ir::Op::ByteSwap && !shifts) || bit_width(cursor.function.type(old.results[0])) != 16)
      return false;
    if (old.op == ir::Op::ByteSwap) {
      const ir::ValueId eight =
          ir::append_constant(cursor.function, cursor.block, cursor.function.type(old.results[0]), 8);
      old = {ir::Op::FShl, old.results, {old.operands[0], old.operands[0], eight}};
    }
    old.operands.back() = cursor.hidden(old.operands.back(), subject.inputs);
    return true;
  });
}

} // namespace

/// NVIDIA's driver miscompiles the shifts that swap the two bytes of a 16-bit word. This hides from it the count of
/// each shift that could be part of such a swap.
oracles::Cure narrow_byte_swap() { return {"narrow-byte-swap", rewrite}; }

} // namespace ravel::cures
