#include "ir/edit.h"

#include "ir/call_graph.h"
#include "ir/graph.h"
#include "support/assert.h"

#include <algorithm>

namespace ravel::ir {

ValueId append(Function& function, BlockId block, Op op, Type result, std::vector<ValueId> operands,
               uint64_t immediate) {
  const ValueId value = function.value_types.add(result);
  function.blocks[block].instructions.push_back({op, {value}, std::move(operands), immediate});
  return value;
}

ValueId append_constant(Function& function, BlockId block, Type type, uint64_t bits) {
  const ValueId constant = append(function, block, Op::Const, type == Type::Ref ? Type::I32 : type, {},
                                  is_aggregate(type) ? 0 : bits & bit_mask(type));
  return type == Type::Ref ? append(function, block, Op::Box, type, {constant}) : constant;
}

ValueId add_parameter(Function& function, BlockId block, Type type) {
  return function.blocks[block].parameters.emplace_back(function.value_types.add(type));
}

BlockId split_edge(Function& function, BlockId from, size_t edge) {
  const BlockId middle = function.blocks.add({});
  function.blocks[middle].terminator =
      Terminator::br(std::exchange(function.blocks[from].terminator.edges[edge], Edge{middle}));
  return middle;
}

BlockId split_block(Function& function, BlockId block, size_t position) {
  const BlockId rest = function.blocks.add({});
  Block& head = function.blocks[block];
  Block& tail = function.blocks[rest];
  const auto cut = head.instructions.begin() + static_cast<ptrdiff_t>(position);
  tail.instructions.assign(std::move_iterator(cut), std::move_iterator(head.instructions.end()));
  head.instructions.resize(position);
  tail.terminator = std::exchange(head.terminator, Terminator::br({rest}));
  if (!head.continue_target)
    tail.merge = std::exchange(head.merge, std::nullopt);
  return rest;
}

void reorder_blocks(Function& function, std::span<const BlockId> order) {
  RAVEL_ASSERT(order.front() == entry_block);
  IndexVector<BlockId, std::optional<BlockId>> moved(function.blocks.size());
  for (size_t position = 0; position < order.size(); ++position)
    moved[order[position]] = id_at<BlockId>(position);
  // The blocks are permuted in place, since for a large function a second vector's fresh pages cost more than all the
  // rest.
  IndexVector<BlockId, std::optional<BlockId>> bound_for = moved;
  for (BlockId here : function.blocks.ids())
    while (bound_for[here] && bound_for[here] != here) {
      const BlockId there = *bound_for[here];
      std::swap(function.blocks[here], function.blocks[there]);
      std::swap(bound_for[here], bound_for[there]);
    }
  function.blocks.resize(order.size());
  for (Block& block : function.blocks) {
    for (Edge& edge : block.terminator.edges) {
      RAVEL_ASSERT(moved[edge.target].has_value());
      edge.target = *moved[edge.target];
    }
    if ((block.merge && !moved[*block.merge]) || (block.continue_target && !moved[*block.continue_target]))
      block.merge = block.continue_target = std::nullopt;
    for (std::optional<BlockId>* declared : {&block.merge, &block.continue_target})
      if (*declared)
        *declared = moved[**declared];
  }
}

void remove_unreachable_blocks(Function& function) {
  std::vector<BlockId> kept = depth_first(structural_graph(function)).preorder;
  std::ranges::sort(kept);
  reorder_blocks(function, kept);
}

void remove_unreachable_functions(Program& program) {
  const CallGraph calls(program);
  IndexVector<FunctionId, FunctionId> moved(program.functions.size());
  IndexVector<FunctionId, Function> kept;
  for (FunctionId function : program.functions.ids())
    if (calls.reachable[function])
      moved[function] = kept.add(std::move(program.functions[function]));
  for (Function& function : kept)
    for (Block& block : function.blocks)
      for (Instruction& instruction : block.instructions)
        for (FunctionId& callee : instruction.callees)
          callee = moved[callee];
  program.functions = std::move(kept);
}

bool has_declarations(const Program& program) {
  return std::ranges::any_of(program.functions, [](const Function& function) {
    return std::ranges::any_of(function.blocks, [](const Block& block) { return block.merge.has_value(); });
  });
}

void renumber_values(Function& function) {
  IndexVector<ValueId, std::optional<ValueId>> renamed(function.value_types.size());
  IndexVector<ValueId, Type> types;
  types.reserve(function.value_types.size());
  for (Block& block : function.blocks)
    for_each_definition(block, [&](ValueId& value) {
      std::optional<ValueId>& name = renamed[value];
      if (!name)
        name = types.add(function.type(value));
      value = *name;
    });
  for (Block& block : function.blocks)
    for_each_use(block, [&](ValueId& value) {
      RAVEL_ASSERT(renamed[value].has_value());
      value = *renamed[value];
    });
  function.value_types = std::move(types);
}

void renumber_values(Program& program) {
  for (Function& function : program.functions)
    renumber_values(function);
}

} // namespace ravel::ir
