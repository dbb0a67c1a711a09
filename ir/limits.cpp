#include "ir/limits.h"

#include "ir/call_graph.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::ir {
namespace {

bool calls_indirectly(const Function& function) {
  return std::ranges::any_of(function.blocks, [](const Block& block) {
    return std::ranges::count(block.instructions, Op::CallIndirect, &Instruction::op) != 0;
  });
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
  Features needed = features_of(program);
  needed.insert_if(subject.launch.wave_size != 0, Feature::Waves);
  if (const Features lacking = needed.without(limits.features); !lacking.empty())
    return fmt::format("the target has no {}", name(lacking.list()[0]));
  if (const Launch& launch = subject.launch;
      limits.subgroups && launch.wave_size != 0 &&
      (launch.group_size[0] != launch.lanes_per_group() || launch.group_size[0] % launch.wave_size != 0))
    return "the target needs a group that is one row of whole waves";
  if (!limits.subgroups && program.reconvergence == Reconvergence::Merges)
    return "the target does not reconverge by declarations";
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
