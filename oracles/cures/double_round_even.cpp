#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

using ir::Op;
using ir::ValueId;

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [](ir::FunctionId, const Cursor& at, ir::Instruction& old) {
    if (old.op != Op::FRound)
      return false;
    const ir::Type type = at.function.type(old.results[0]);
    if (element(type) != ir::Type::F64)
      return false;
    const ir::Type flag = with_element(type, ir::Type::I1);
    const ValueId value = old.operands[0];
    const ValueId below = at.add(Op::FFloor, type, {value});
    const ValueId above = at.add(Op::FCeil, type, {value});
    const ValueId fraction = at.add(Op::FSub, type, {value, below});
    const ValueId midway = at.add(Op::FEq, flag, {fraction, at.add(Op::FSub, type, {above, value})});
    const ValueId tie = at.add(Op::And, flag, {midway, at.add(Op::FLt, flag, {below, above})});
    // At a tie the fraction is a half, and the even neighbour is twice the floor of half the upper one.
    const ValueId half = at.add(Op::FFloor, type, {at.add(Op::FMul, type, {above, fraction})});
    const ValueId even = at.add(Op::FAdd, type, {half, half});
    old = {Op::Select, old.results, {tie, even, at.add(Op::FRound, type, {value})}};
    return true;
  });
}

} // namespace

/// lavapipe rounds a double that is halfway between two integers towards zero. This works out those ties by other
/// means. Every value stays as it was, so that the cure does not hide a bug that depends on one.
oracles::Cure double_round_even() { return {"double-round-even", rewrite}; }

} // namespace ravel::cures
