#pragma once

#include "reducers/pass.h"

namespace ravel::reducers {

/// A block of a program, for an edit to find again.
struct Site {
  ir::FunctionId function;
  ir::BlockId block;

  auto& function_in(auto& subject) const { return subject.program.functions[function]; }
  auto& block_in(auto& subject) const { return function_in(subject).blocks[block]; }
};
std::vector<Site> all_blocks(const ir::Case& subject);

void replace_uses(ir::Function& function, ir::ValueId old_value, ir::ValueId new_value);
/// Instructions that give `value` these scalars, whatever its type. With no scalars it is zero.
std::vector<ir::Instruction> define_constant(ir::Function& function, ir::ValueId value,
                                             std::span<const uint64_t> scalars);
void replace_instruction(ir::Block& block, size_t position, const std::vector<ir::Instruction>& replacement);
/// Removes a block's parameter, and the matching argument of each edge that leads there.
void remove_parameter(ir::Function& function, ir::BlockId block, size_t position);
/// Makes the terminator a plain branch along one of its edges.
void keep_only_edge(ir::Block& block, size_t edge);

template <class T>
void erase_at(std::vector<T>& items, size_t position) {
  items.erase(items.begin() + static_cast<ptrdiff_t>(position));
}

} // namespace ravel::reducers
