#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool uses_array(const ir::Function& function) {
  return std::ranges::any_of(function.blocks, [](const ir::Block& block) {
    return std::ranges::any_of(block.instructions, [](const ir::Instruction& instruction) {
      return instruction.op == ir::Op::Load || instruction.op == ir::Op::Store;
    });
  });
}

bool rewrite(ir::Case& subject) {
  ir::Function& main = subject.program.functions[ir::entry_function];
  if (uses_array(main) || std::ranges::none_of(subject.program.functions, uses_array))
    return false;
  const ir::ValueId zero = main.value_types.add(ir::Type::I32);
  auto& code = main.blocks[ir::entry_block].instructions;
  code.insert(code.begin(), {{ir::Op::Const, {zero}}, {ir::Op::Store, {}, {zero, zero}}});
  return true;
}

} // namespace

/// `private-to-local` moves a variable into the one function that uses it, even if that is called twice. This makes the
/// entry function use the array too.
oracles::Cure array_in_one_callee() { return {"array-in-one-callee", rewrite}; }

} // namespace ravel::cures
