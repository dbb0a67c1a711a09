#include "reducers/size.h"

#include "ir/cycles.h"

#include <bit>

namespace ravel::reducers {
namespace {

using namespace ir;

size_t weight(Type type) {
  if (is_scalar(type))
    return type == Type::I1 || type == Type::I32                         ? 0
           : type == Type::I64 || type == Type::Ref || type == Type::F32 ? 1
                                                                         : 1 + features_of(type).list().size();
  size_t total = 0;
  for (uint32_t n = 0; n < length(type); ++n)
    total += 1 + weight(member(type, n));
  return total;
}

void add(Size& size, const Block& block) {
  const Terminator& end = block.terminator;
  size.edges += end.edges.size();
  size.special_control += end.kind == TerminatorKind::Yield || end.kind == TerminatorKind::Switch ? 1 : 0;
  size.special_control += block.merge ? 1 : 0;
  size.parameters += block.parameters.size();
  size.instructions += block.instructions.size();
  for (const Instruction& instruction : block.instructions) {
    // `box` and `compose` do not count, since they are how a constant reference or composite is spelled.
    if (instruction.op != Op::Box && instruction.op != Op::Compose &&
        (!instruction.operands.empty() || !instruction.callees.empty()))
      ++size.computations;
    if (!info(instruction.op).features.empty() || instruction.op == Op::ExtractAt || instruction.op == Op::InsertAt)
      ++size.special_ops;
    if (instruction.op == Op::AtomicChain)
      ++size.special_ops;
    if (instruction.op == Op::CallIndirect)
      ++size.special_control;
    if (info(instruction.op).effect == Effect::ReadsLaunch)
      size.reads += instruction.op == Op::Input ? 1 : 2;
    size.digits += std::bit_width(instruction.immediate);
  }
}

} // namespace

Size size_of(const Case& subject) {
  Size size{.functions = subject.program.functions.size(), .lanes = subject.launch.lanes()};
  for (const Function& function : subject.program.functions) {
    size.cyclic_functions += Cycles(control_flow_graph(function), 1).all().empty() ? 0 : 1;
    size.blocks += function.blocks.size();
    size.parameters += function.result_types.size();
    for (const Block& block : function.blocks)
      add(size, block);
    for (Type type : function.value_types)
      size.special_values += weight(type);
  }
  size.special_ops += subject.program.ieee_floats ? 1 : 0;
  size.words = subject.program.array_words + subject.program.global_words + subject.program.frame.size();
  const SharedMemory& shared = subject.program.shared;
  size.words += shared.words + (shared.global ? 1 : 0) + (subject.launch.wave_size != 0 ? 1 : 0) +
                std::to_underlying(subject.program.reconvergence);
  for (const auto* words : {&subject.inputs.uniform, &subject.inputs.per_lane}) {
    size.words += words->size();
    for (uint32_t word : *words)
      size.digits += std::bit_width(word);
  }
  for (size_t dimension = 0; dimension < 3; ++dimension) {
    size.words += subject.launch.group_count[dimension] > 1 ? 1 : 0;
    size.words += dimension > 0 && subject.launch.group_size[dimension] > 1 ? 1 : 0;
  }
  return size;
}

} // namespace ravel::reducers
