#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  return hide_operand(subject, 0, [](ir::FunctionId, const ir::Function& function, const ir::Instruction& extension) {
    if (extension.op != ir::Op::SExt)
      return false;
    const ir::Type source = element(function.type(extension.operands[0]));
    return source == ir::Type::I8 || source == ir::Type::I16;
  });
}

} // namespace

/// spirv-opt folds `OpSConvert` of a narrow constant of an unsigned type as if it had no sign. This hides the operand.
oracles::Cure narrow_sign_extension() { return {"narrow-sign-extension", rewrite}; }

} // namespace ravel::cures
