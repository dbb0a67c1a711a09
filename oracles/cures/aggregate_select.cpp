#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

using ir::Op;

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [](ir::FunctionId /*function*/, const Cursor& cursor, ir::Instruction& old) {
    if ((old.op != Op::Select && old.op != Op::Copy) || !is_aggregate(cursor.function.type(old.results[0])))
      return false;
    // Some spellings of a copy are selects, and the first is not.
    if (old.op == Op::Copy)
      return std::exchange(old.immediate, 0) != 0;
    const ir::Type type = cursor.function.type(old.results[0]);
    std::vector<ir::ValueId> members;
    for (uint32_t n = 0; n < length(type); ++n) {
      const auto part = [&](ir::ValueId whole) {
        return ir::append(cursor.function, cursor.block, Op::Extract, member(type, n), {whole}, n);
      };
      members.push_back(
          cursor.add(Op::Select, member(type, n), {old.operands[0], part(old.operands[1]), part(old.operands[2])}));
    }
    old = {Op::Compose, old.results, std::move(members)};
    return true;
  });
}

} // namespace

/// naga reads an `OpSelect` of structs or arrays as a select that its own IR does not allow. This selects each member.
oracles::Cure aggregate_select() { return {"aggregate-select", rewrite}; }

} // namespace ravel::cures
