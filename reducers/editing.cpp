#include "reducers/editing.h"

#include <algorithm>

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

std::vector<Instruction> define_constant(Function& function, ValueId value, std::span<const uint64_t> scalars) {
  const Type type = function.type(value);
  const uint64_t first = scalars.empty() ? 0 : scalars[0];
  const bool alike = std::ranges::all_of(scalars, [&](uint64_t bits) { return bits == first; });
  if (type != Type::Ref && alike && (first == 0 || !is_aggregate(type)))
    return {{Op::Const, {value}, {}, first}};
  std::vector<Instruction> code;
  Instruction whole{type == Type::Ref ? Op::Box : Op::Compose, {value}};
  for (uint32_t n = 0; n < length(type); ++n) {
    const ValueId part = function.value_types.add(type == Type::Ref ? Type::I32 : member(type, n));
    const auto own = scalars.empty() ? scalars : scalars.subspan(scalars_before(type, n), length(member(type, n)));
    std::ranges::move(define_constant(function, part, own), std::back_inserter(code));
    whole.operands.push_back(part);
  }
  code.push_back(std::move(whole));
  return code;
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
