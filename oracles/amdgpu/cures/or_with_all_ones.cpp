#include "oracles/amdgpu/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool has_word_of_ones(uint64_t bits) { return static_cast<uint32_t>(bits) == UINT32_MAX || bits >> 32 == UINT32_MAX; }

bool rewrite(ir::Case& subject) {
  const Results met = results_where(subject, [](ir::Op op, ir::Type, uint64_t left, uint64_t right) {
    return op == ir::Op::Or && (has_word_of_ones(left) || has_word_of_ones(right));
  });
  return rewrite_instructions(subject,
                              [&](ir::FunctionId function, const Cursor& cursor, ir::Instruction& instruction) {
                                if (instruction.op != ir::Op::Or || !met.contains({function, instruction.results[0]}))
                                  return false;
                                for (ir::ValueId& operand : instruction.operands)
                                  operand = cursor.hidden(operand, subject.inputs);
                                return true;
                              });
}

} // namespace

/// `si-fold-operands` folds an `or` with -1 to its other operand. This hides the operands from the compiler, in each
/// `or` that is run with 32 ones in either half of an operand.
oracles::Cure or_with_all_ones() { return {"or-with-all-ones", rewrite}; }

} // namespace ravel::cures
