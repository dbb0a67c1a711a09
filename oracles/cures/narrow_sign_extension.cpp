#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

using ir::Op;

bool is_narrow(const ir::Function& function, ir::ValueId value) {
  const ir::Type type = element(function.type(value));
  return type == ir::Type::I8 || type == ir::Type::I16;
}

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [&](ir::FunctionId, const Cursor& cursor, ir::Instruction& instruction) {
    // The formulas for the two products extend their operands.
    const Op op = instruction.op;
    if ((op != Op::SExt && op != Op::SMulHigh && op != Op::SMulOverflow) ||
        !is_narrow(cursor.function, instruction.operands[0]))
      return false;
    for (ir::ValueId& operand : instruction.operands)
      operand = cursor.hidden(operand, subject.inputs);
    return true;
  });
}

} // namespace

/// spirv-opt folds `OpSConvert` of a narrow constant of an unsigned type as if it had no sign. This hides the operand.
oracles::Cure narrow_sign_extension() { return {"narrow-sign-extension", rewrite}; }

} // namespace ravel::cures
