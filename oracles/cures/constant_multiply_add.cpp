#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  const Results negative = results_where(subject, [](ir::Op op, ir::Type type, uint64_t left, uint64_t right) {
    return op == ir::Op::Add && type == ir::Type::I32 && static_cast<int32_t>(left + right) < 0;
  });
  const Results products =
      results_where(subject, [](ir::Op op, ir::Type, uint64_t, uint64_t) { return op == ir::Op::Mul; });
  return rewrite_instructions(subject, [&](ir::FunctionId function, const Cursor& cursor, ir::Instruction& sum) {
    bool changed = false;
    for (ir::ValueId& operand : sum.operands)
      if (sum.op == ir::Op::Add && negative.contains({function, sum.results[0]}) &&
          products.contains({function, operand})) {
        operand = cursor.hidden(operand, subject.inputs);
        changed = true;
      }
    return changed;
  });
}

} // namespace

/// IREE folds a multiply-add of constants to a number that a later zero-extension treats as signed. Where the sum has
/// its top bit set, this hides the product from the compiler.
oracles::Cure constant_multiply_add() { return {"constant-multiply-add", rewrite}; }

} // namespace ravel::cures
