#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  return hide_operand(subject, 0, [](ir::FunctionId, const ir::Function&, const ir::Instruction& conversion) {
    return conversion.op == ir::Op::SToF || conversion.op == ir::Op::FToS;
  });
}

} // namespace

/// SPIRV-Tools folds a conversion between integers and floats by the signedness of the type, and not of the opcode.
/// This hides the operand of each signed conversion from the compiler.
oracles::Cure signed_conversion() { return {"signed-conversion", rewrite}; }

} // namespace ravel::cures
