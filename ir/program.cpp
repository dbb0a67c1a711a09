#include "ir/program.h"

namespace ravel::ir {

size_t block_count(const Program& program) {
  size_t count = 0;
  for (const Function& function : program.functions)
    count += function.blocks.size();
  return count;
}

size_t instruction_count(const Program& program) {
  size_t count = 0;
  for (const Function& function : program.functions)
    for (const Block& block : function.blocks)
      count += block.instructions.size();
  return count;
}

std::vector<Type> types_of(const Function& function, std::span<const ValueId> values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (ValueId value : values)
    types.push_back(function.type(value));
  return types;
}

} // namespace ravel::ir
