#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

std::vector<Site> all_blocks(const Case& subject) {
  std::vector<Site> sites;
  for (FunctionId function : subject.program.functions.ids())
    for (BlockId block : subject.program.functions[function].blocks.ids())
      sites.push_back({function, block});
  return sites;
}

void replace_uses(Function& function, ValueId old_value, ValueId new_value) {
  for (Block& block : function.blocks)
    for_each_use(block, [&](ValueId& value) { value = value == old_value ? new_value : value; });
}

std::vector<Instruction> define_constant(Function& function, ValueId value, uint64_t bits) {
  if (function.type(value) != Type::Ref)
    return {{Op::Const, {value}, {}, bits}};
  const ValueId contents = function.value_types.add(Type::I32);
  return {{Op::Const, {contents}, {}, bits}, {Op::Box, {value}, {contents}}};
}

void replace_instruction(Block& block, size_t position, const std::vector<Instruction>& replacement) {
  const auto after = block.instructions.erase(block.instructions.begin() + static_cast<ptrdiff_t>(position));
  block.instructions.insert(after, replacement.begin(), replacement.end());
}

void remove_parameter(Function& function, BlockId block, size_t position) {
  erase_at(function.blocks[block].parameters, position);
  for (Block& source : function.blocks)
    for (Edge& edge : source.terminator.edges)
      if (edge.target == block)
        erase_at(edge.arguments, position);
}

void keep_only_edge(Block& block, size_t edge) {
  block.terminator = Terminator::br(block.terminator.edges[edge]);
  if (!block.continue_target)
    block.merge.reset();
}

} // namespace ravel::reducers
