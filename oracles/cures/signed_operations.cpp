#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

using ir::Op;

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [](ir::FunctionId /*function*/, const Cursor& cursor, ir::Instruction& old) {
    const bool extends = old.op == Op::SExt && element(cursor.function.type(old.operands[0])) == ir::Type::I32;
    if (!extends && old.op != Op::AShr && old.op != Op::SMin && old.op != Op::SMax)
      return false;
    const ir::Type type = cursor.function.type(old.results[0]);
    const auto constant = [&](uint64_t bits) { return ir::append_constant(cursor.function, cursor.block, type, bits); };
    const auto flipped = [&](ir::ValueId value, ir::ValueId mask) { return cursor.add(Op::Xor, type, {value, mask}); };
    if (extends) {
      const ir::ValueId sign = constant(uint64_t{1} << 31);
      old = {Op::Sub, old.results, {flipped(cursor.add(Op::ZExt, type, old.operands), sign), sign}};
    } else if (old.op == Op::AShr) {
      const ir::ValueId signs = cursor.add(
          Op::Sub, type, {constant(0), cursor.add(Op::LShr, type, {old.operands[0], constant(bit_width(type) - 1)})});
      old = {Op::Xor,
             old.results,
             {cursor.add(Op::LShr, type, {flipped(old.operands[0], signs), old.operands[1]}), signs}};
    } else {
      const ir::ValueId sign = constant(uint64_t{1} << (bit_width(type) - 1));
      old = {Op::Xor,
             old.results,
             {cursor.add(old.op == Op::SMin ? Op::UMin : Op::UMax, type,
                         {flipped(old.operands[0], sign), flipped(old.operands[1], sign)}),
              sign}};
    }
    return true;
  });
}

} // namespace

/// naga takes the sign of an operation from its operands' type, and not from its opcode. This spells each signed shift,
/// extension, minimum and maximum with unsigned operations.
oracles::Cure signed_operations() { return {"signed-operations", rewrite}; }

} // namespace ravel::cures
