#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  return hide_operand(subject, 1, [](ir::FunctionId, const ir::Function& function, const ir::Instruction& shift) {
    // The formula for a signed field starts with such a shift.
    return (shift.op == ir::Op::AShr || shift.op == ir::Op::SField) && bit_width(function.type(shift.results[0])) < 32;
  });
}

} // namespace

/// Mesa assumes that the arithmetic shift of a narrow word by a constant gives a small unsigned number. This hides the
/// shift's count from the compiler.
oracles::Cure narrow_signed_shift() { return {"narrow-signed-shift", rewrite}; }

} // namespace ravel::cures
