#include "oracles/amdgpu/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  const Results met = results_where(subject, [](ir::Op op, ir::Type type, uint64_t left, uint64_t right) {
    return (op == ir::Op::UDiv || op == ir::Op::URem) && (is_vector(type) || ((left | right) & sign_bit(type)) != 0);
  });
  return rewrite_instructions(subject, [&](ir::FunctionId function, const Cursor& cursor, ir::Instruction& division) {
    if (division.results.empty() || !met.contains({function, division.results[0]}))
      return false;
    // `zero` is always zero, but for all that the compiler knows it has a bit set just below the sign.
    const ir::Type type = cursor.function.type(division.results[0]);
    const ir::ValueId ones =
        cursor.hidden(ir::append_constant(cursor.function, cursor.block, type, ~uint64_t{0}), subject.inputs);
    const ir::ValueId bit = ir::append_constant(cursor.function, cursor.block, type, sign_bit(type) / 2);
    const ir::ValueId zero = cursor.add(ir::Op::And, type, {cursor.add(ir::Op::Not, type, {ones}), bit});
    division.operands[0] = cursor.add(ir::Op::Xor, type, {division.operands[0], zero});
    return true;
  });
}

} // namespace

/// An unsigned division is done in 24 bits if its operands have many sign bits, even if those are ones. Where an
/// operand's top bit is set, this hides the range of the dividend from the compiler.
oracles::Cure negative_divisor() { return {"negative-divisor", rewrite}; }

} // namespace ravel::cures
