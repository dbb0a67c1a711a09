#include "ir/limits.h"

#include "ir/call_graph.h"

#include <algorithm>

namespace ravel::ir {
namespace {

bool calls_indirectly(const Function& function) {
  return std::ranges::any_of(function.blocks, [](const Block& block) {
    return std::ranges::count(block.instructions, Op::CallIndirect, &Instruction::op) != 0;
  });
}

bool uses_i64(const Function& function) {
  return std::ranges::count(function.value_types, Type::I64) + std::ranges::count(function.result_types, Type::I64) !=
         0;
}

} // namespace

std::optional<std::string> exceeded_limit(const Case& subject, const Limits& limits) {
  const Program& program = subject.program;
  if (block_count(program) > limits.blocks)
    return "too many blocks for the target";
  if (subject.launch.lanes() > limits.lanes)
    return "too many lanes for the target";
  if (subject.launch.lanes_per_group() > limits.group_lanes ||
      !std::ranges::equal(subject.launch.group_size, limits.group_size, std::less_equal()))
    return "the group is too large for the target";
  if (!limits.i64 && std::ranges::any_of(program.functions, uses_i64))
    return "the target has no i64";
  if (!limits.indirect_calls && std::ranges::any_of(program.functions, calls_indirectly))
    return "the target has no indirect calls";
  const CallGraph calls(program);
  for (FunctionId function : program.functions.ids()) {
    if (!limits.recursion && calls.recursive[function])
      return "the target has no recursion";
    if (!limits.yields && calls.may_yield[function])
      return "the target has no yields";
    if (!limits.recursive_yields && calls.recursive[function] && calls.may_yield[function])
      return "the target cannot yield in a recursive function";
  }
  return std::nullopt;
}

} // namespace ravel::ir
