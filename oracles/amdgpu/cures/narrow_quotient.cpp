#include "ir/term.h"
#include "oracles/amdgpu/cures/cures.h"
#include "oracles/cures/rewriting.h"

#include <bit>

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  const Results met = results_where(subject, [](ir::Op op, ir::Type type, uint64_t left, uint64_t right) {
    return op == ir::Op::SDiv &&
           (is_vector(type) || (right == bit_mask(type) && std::has_single_bit(-left & bit_mask(type))));
  });
  return rewrite_instructions(subject, [&](ir::FunctionId function, const Cursor& cursor, ir::Instruction& division) {
    if (division.op != ir::Op::SDiv || !met.contains({function, division.results[0]}))
      return false;
    const ir::Term dividend{cursor.function, cursor.block, division.operands[0]};
    const ir::Term ones{cursor.function, cursor.block,
                        cursor.hidden(dividend.constant(~uint64_t{0}).id, subject.inputs)};
    // The value is zero, but for all that the compiler knows it has a bit set just below the sign.
    const ir::Term zero = ~ones & (sign_bit(dividend.type()) / 2);
    division.operands[0] = (dividend ^ zero).id;
    return true;
  });
}

} // namespace

/// A signed quotient of numbers that are known to be narrow is cut to their width, but the most negative of them
/// divided by -1 does not fit in that. This hides the range of each such dividend from the compiler.
oracles::Cure narrow_quotient() { return {"narrow-quotient", rewrite}; }

} // namespace ravel::cures
