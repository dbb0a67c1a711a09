// Replaces a result or a block parameter with the value that the failing lane first gave it.
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

Edits use_constants(const Case& subject, const Profile& profile) {
  Edits edits;
  for (const Site site : all_blocks(subject)) {
    const auto constant = [site, &profile](Case& edited, ValueId value) {
      return define_constant(site.function_in(edited), value, profile.first_scalars(site.function, value));
    };
    const Block& block = site.block_in(subject);
    for (size_t position = 0; site.block != entry_block && position < block.parameters.size(); ++position)
      edits.emplace_back([=, value = block.parameters[position]](Case& edited) {
        const std::vector<Instruction> definition = constant(edited, value);
        std::vector<Instruction>& instructions = site.block_in(edited).instructions;
        instructions.insert(instructions.begin(), definition.begin(), definition.end());
        remove_parameter(site.function_in(edited), site.block, position);
      });
    for (size_t position = 0; const Instruction& instruction : block.instructions) {
      if (instruction.op != Op::Const && instruction.callees.empty() && !instruction.results.empty())
        edits.emplace_back([=, value = instruction.results[0]](Case& edited) {
          replace_instruction(site.block_in(edited), position, constant(edited, value));
        });
      ++position;
    }
  }
  return edits;
}

} // namespace ravel::reducers
