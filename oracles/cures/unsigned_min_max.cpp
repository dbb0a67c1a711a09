#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool is_min_or_max(ir::Op op) { return op == ir::Op::SMin || op == ir::Op::SMax; }

bool rewrite(ir::Case& subject) {
  const Results mixed = results_where(subject, [](ir::Op op, ir::Type type, uint64_t left, uint64_t right) {
    return is_min_or_max(op) && (is_vector(type) || ((left ^ right) & sign_bit(type)) != 0);
  });
  // A minimum or maximum that no lane runs is rewritten too, since it may run on a variation of the inputs.
  const Results run = results_where(subject, [](ir::Op op, ir::Type, uint64_t, uint64_t) { return is_min_or_max(op); });
  return rewrite_instructions(subject, [&](ir::FunctionId function, const Cursor& cursor, ir::Instruction& old) {
    if (!is_min_or_max(old.op) ||
        (run.contains({function, old.results[0]}) && !mixed.contains({function, old.results[0]})))
      return false;
    const ir::ValueId less =
        cursor.add(ir::Op::SLt, with_element(cursor.function.type(old.results[0]), ir::Type::I1), old.operands);
    const size_t chosen = old.op == ir::Op::SMin ? 0 : 1;
    old = {ir::Op::Select, old.results, {less, old.operands[chosen], old.operands[1 - chosen]}};
    return true;
  });
}

} // namespace

/// SPIRV-Tools folds `SMin` and `SMax` as if their operands were unsigned. This spells them as a compare and a select,
/// where that could make a difference.
oracles::Cure unsigned_min_max() { return {"unsigned-min-max", rewrite}; }

} // namespace ravel::cures
