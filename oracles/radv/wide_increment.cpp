#include "oracles/cures/rewriting.h"
#include "oracles/radv/cures.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  Results ones;
  for (const ir::FunctionId id : subject.program.functions.ids())
    for (const ir::Function& function = subject.program.functions[id]; const ir::Block& block : function.blocks)
      for (const ir::Instruction& constant : block.instructions)
        if (constant.op == ir::Op::Const && function.type(constant.results[0]) == ir::Type::I64 &&
            (constant.immediate == 1 || constant.immediate == UINT64_MAX))
          ones.emplace(id, constant.results[0]);
  bool changed = false;
  for (const size_t position : {0, 1})
    changed |= hide_operand(subject, position, [&](ir::FunctionId id, const ir::Function&, const ir::Instruction& sum) {
      return (sum.op == ir::Op::Add || sum.op == ir::Op::Sub) && ones.contains({id, sum.operands[position]});
    });
  return changed;
}

} // namespace

/// Where an `i64` steps by one on only some of a loop's paths, RADV leaves ACO a `b2i64`, which it does not know. This
/// hides each such step from the compiler.
oracles::Cure wide_increment() { return {"wide-increment", rewrite}; }

} // namespace ravel::cures
