// Makes every `ref`, or every `i64`, an `i32`.
#include "reducers/editing.h"

#include <algorithm>

namespace ravel::reducers {

using namespace ir;

namespace {

void retype(Case& subject, Type old_type) {
  for (Function& function : subject.program.functions) {
    std::ranges::replace(function.value_types, old_type, Type::I32);
    std::ranges::replace(function.result_types, old_type, Type::I32);
    for (Block& block : function.blocks)
      for (Instruction& instruction : block.instructions) {
        const OpInfo& row = info(instruction.op);
        const bool converts = row.result == Slot::Wider || row.result == Slot::Narrower ||
                              (old_type == Type::Ref && (instruction.op == Op::Box || instruction.op == Op::Unbox));
        if (converts && function.type(instruction.results[0]) == function.type(instruction.operands[0]))
          instruction.op = Op::Copy;
        if (instruction.op == Op::Const)
          instruction.immediate &= bit_mask(function.type(instruction.results[0]));
      }
  }
  // Copies count as computations, and boxes do not.
  for (const Site site : all_blocks(subject)) {
    std::vector<Instruction>& instructions = site.block_in(subject).instructions;
    for (size_t position = instructions.size(); old_type == Type::Ref && position-- > 0;)
      if (const Instruction copy = instructions[position]; copy.op == Op::Copy && copy.immediate == 0) {
        erase_at(instructions, position);
        replace_uses(site.function_in(subject), copy.results[0], copy.operands[0]);
      }
  }
}

} // namespace

Edits simplify_types(const Case& /*subject*/, const Profile& /*profile*/) {
  return {[](Case& edited) { retype(edited, Type::Ref); }, [](Case& edited) { retype(edited, Type::I64); }};
}

} // namespace ravel::reducers
