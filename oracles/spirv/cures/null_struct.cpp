#include "oracles/cures/rewriting.h"
#include "oracles/spirv/cures/cures.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [](ir::FunctionId /*function*/, const Cursor& cursor, ir::Instruction& old) {
    if (old.op != ir::Op::Const)
      return false;
    const ir::Type type = cursor.function.type(old.results[0]);
    if (!is_aggregate(type) || is_array(type))
      return false;
    old = {ir::Op::Compose, old.results};
    for (uint32_t n = 0; n < length(type); ++n)
      old.operands.push_back(ir::append_constant(cursor.function, cursor.block, member(type, n), 0));
    return true;
  });
}

} // namespace

/// To fold an insert, SPIRV-Tools 2023.1 asks for the members of a null struct, gets none, and does not check. This
/// composes each such struct of zeros.
oracles::Cure null_struct() { return {"null-struct", rewrite}; }

} // namespace ravel::cures
