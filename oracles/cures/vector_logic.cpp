#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

using ir::Op;

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [](ir::FunctionId /*function*/, const Cursor& cursor, ir::Instruction& old) {
    if (old.op != Op::And && old.op != Op::Or && old.op != Op::Copy)
      return false;
    const ir::Type type = cursor.function.type(old.results[0]);
    if (!is_vector(type) || element(type) != ir::Type::I1)
      return false;
    // One spelling of a copy is an `or`, and the first is not.
    if (old.op == Op::Copy)
      return std::exchange(old.immediate, 0) != 0;
    const ir::ValueId left = old.operands[0];
    const ir::ValueId right = old.operands[1];
    old = {Op::Select, old.results,
           old.op == Op::And ? std::vector{left, right, left} : std::vector{left, left, right}};
    return true;
  });
}

} // namespace

/// naga reads `OpLogicalAnd` and `OpLogicalOr` as operators that its IR has only for scalars. This spells them on
/// vectors as selects.
oracles::Cure vector_logic() { return {"vector-logic", rewrite}; }

} // namespace ravel::cures
