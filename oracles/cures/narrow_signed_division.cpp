#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [](ir::FunctionId /*function*/, const Cursor& cursor, ir::Instruction& old) {
    if ((old.op != ir::Op::SDiv && old.op != ir::Op::SRem) || bit_width(cursor.function.type(old.results[0])) >= 32)
      return false;
    const ir::Type wide = with_element(cursor.function.type(old.results[0]), ir::Type::I32);
    const ir::ValueId result = cursor.add(
        old.op, wide,
        {cursor.add(ir::Op::SExt, wide, {old.operands[0]}), cursor.add(ir::Op::SExt, wide, {old.operands[1]})});
    old = {ir::Op::Trunc, old.results, {result}};
    return true;
  });
}

} // namespace

/// RADV rounds the signed quotient of a narrow word and a constant down, and not towards zero. This divides in 32 bits.
oracles::Cure narrow_signed_division() { return {"narrow-signed-division", rewrite}; }

} // namespace ravel::cures
