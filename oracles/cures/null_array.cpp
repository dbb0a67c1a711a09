#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [](ir::FunctionId /*function*/, const Cursor& cursor, ir::Instruction& old) {
    if (old.op != ir::Op::Const || !is_array(cursor.function.type(old.results[0])))
      return false;
    const ir::Type type = cursor.function.type(old.results[0]);
    const ir::ValueId zero = ir::append_constant(cursor.function, cursor.block, member(type, 0), 0);
    old = {ir::Op::Compose, old.results, std::vector(length(type), zero)};
    return true;
  });
}

} // namespace

/// To fold an insert, SPIRV-Tools expands a null array to one with no elements. This composes each such array of zeros.
oracles::Cure null_array() { return {"null-array", rewrite}; }

} // namespace ravel::cures
