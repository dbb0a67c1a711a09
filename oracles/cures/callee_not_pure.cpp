#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  ir::Program& program = subject.program;
  if (program.functions.size() == 1)
    return false;
  program.array_words = std::max(program.array_words, 1U);
  for (const ir::FunctionId id : program.functions.ids()) {
    if (id == ir::entry_function)
      continue;
    ir::Function& callee = program.functions[id];
    const ir::ValueId zero = callee.value_types.add(ir::Type::I32);
    const ir::ValueId word = callee.value_types.add(ir::Type::I32);
    auto& code = callee.blocks[ir::entry_block].instructions;
    code.insert(code.begin(),
                {{ir::Op::Const, {zero}}, {ir::Op::Load, {word}, {zero}}, {ir::Op::Store, {}, {zero, word}}});
  }
  return true;
}

} // namespace

/// To see whether a callee is pure, SPIRV-Cross asks for the type of each store's pointer, which it knows only in the
/// blocks that it has written out. This starts each callee with a store that changes nothing, where that search ends.
oracles::Cure callee_not_pure() { return {"callee-not-pure", rewrite}; }

} // namespace ravel::cures
