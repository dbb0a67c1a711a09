#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [](ir::FunctionId, const Cursor& at, ir::Instruction& instruction) {
    if (instruction.op != ir::Op::FRound || element(at.function.type(instruction.results[0])) != ir::Type::F64)
      return false;
    instruction.op = ir::Op::FFloor;
    return true;
  });
}

} // namespace

/// lavapipe rounds a double that is halfway between two integers towards zero. This rounds doubles down instead.
oracles::Cure double_round_even() { return {"double-round-even", rewrite}; }

} // namespace ravel::cures
