#include "ir/program.h"

namespace ravel::ir {
namespace {

template <class Test>
bool any_effect(const Program& program, Test test) {
  const std::span<const OpInfo> table = op_table();
  for (const Function& function : program.functions)
    for (const Block& block : function.blocks)
      for (const Instruction& instruction : block.instructions)
        if (test(table[std::to_underlying(instruction.op)].effect))
          return true;
  return false;
}

} // namespace

Features features_of(const Program& program) {
  Features features;
  features.insert_if(program.ieee_floats, Feature::Ieee);
  features.insert_if(program.global_words != 0, Feature::Pointers);
  features.insert_if(!program.frame.empty(), Feature::Frames);
  features.insert_if(program.shared.words != 0, Feature::Shared);
  features.insert_if(program.shared.type == Type::I64, Feature::WideAtomics);
  features.insert_if(program.reconvergence != Reconvergence::PostDominators, Feature::Waves);
  features.insert_if(program.reconvergence == Reconvergence::Maximal, Feature::Reconvergence);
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

bool has_effect(const Program& program, Effect effect) {
  return any_effect(program, [=](Effect found) { return found == effect; });
}

bool lanes_meet(const Program& program) {
  return any_effect(program, [](Effect found) { return found == Effect::MeetsWave || found == Effect::MeetsGroup; });
}

bool lanes_interact(const Program& program) { return any_effect(program, interacts); }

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
