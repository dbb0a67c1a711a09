#include "ir/program.h"

namespace ravel::ir {

Features features_of(const Program& program) {
  Features features;
  features.insert_if(program.ieee_floats, Feature::Ieee);
  features.insert_if(program.global_words != 0, Feature::Pointers);
  features.insert_if(!program.frame.empty(), Feature::Frames);
  for (const Type type : program.frame)
    features.insert(features_of(type));
  for (const Function& function : program.functions) {
    for (const Type type : function.value_types)
      features.insert(features_of(type));
    for (const Type type : function.result_types)
      features.insert(features_of(type));
    for (const Block& block : function.blocks)
      for (const Instruction& instruction : block.instructions)
        features.insert(info(instruction.op).features);
  }
  return features;
}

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
