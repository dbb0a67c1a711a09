// What an AMDGPU lane can ask about its launch, and the control-flow intrinsics that code generation adds.

#include "oracles/llvm/evaluator/decoder.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace ravel::llvm_ir {
namespace {

namespace intrinsic = llvm::Intrinsic;

/// Room for the hidden arguments, and for loads that were widened past the last argument.
constexpr uint64_t hidden_bytes = 256;

template <bool Group, size_t Dimension>
const Step* run_id(Machine& machine, const Step& step, Cell* frame) {
  const auto& [launch, lane] = std::tie(machine.lane.launch, machine.lane.lane);
  frame[step.result] = {(Group ? launch.group_id(lane) : launch.lane_id(lane))[Dimension]};
  return step.next();
}

template <Cell LaneState::* Segment>
const Step* run_segment(Machine& machine, const Step& step, Cell* frame) {
  frame[step.result] = machine.lane.*Segment;
  return step.next();
}

// The rest treat the lane as a wave of its own, so a mask is 1 if it has the lane. That checks the conditions and how
// the masks are threaded, but not where a wave reconverges.

/// `if` gives its condition and the lanes that wait. `else` does the same for those lanes.
const Step* run_split(Machine& machine, const Step& step, Cell* frame) {
  const Cell active = frame[step.in[0]];
  frame[step.result] = {active.bits & 1};
  frame[step.result + 1] = {~active.bits & 1};
  return machine.may_steer(step, active.taint, "a branch") ? step.next() : nullptr;
}

/// Adds the lane to those that have left a loop.
const Step* run_break(Machine&, const Step& step, Cell* frame) {
  const Cell leaves = frame[step.in[0]];
  const Cell left = frame[step.in[1]];
  frame[step.result] = {(leaves.bits | left.bits) & 1, derived(leaves.taint, left.taint)};
  return step.next();
}

const Step* run_loop(Machine&, const Step& step, Cell* frame) {
  frame[step.result] = {frame[step.in[0]].bits & 1, frame[step.in[0]].taint};
  return step.next();
}

const Step* run_unreachable(Machine& machine, const Step& step, Cell*) {
  return machine.stop(step, Stop::Reason::Fault, "the program reaches `llvm.amdgcn.unreachable`");
}

struct Row {
  unsigned id;
  decltype(Step::run) run;
};

constexpr Row rows[] = {
    {intrinsic::amdgcn_workitem_id_x, run_id<false, 0>},
    {intrinsic::amdgcn_workitem_id_y, run_id<false, 1>},
    {intrinsic::amdgcn_workitem_id_z, run_id<false, 2>},
    {intrinsic::amdgcn_workgroup_id_x, run_id<true, 0>},
    {intrinsic::amdgcn_workgroup_id_y, run_id<true, 1>},
    {intrinsic::amdgcn_workgroup_id_z, run_id<true, 2>},
    {intrinsic::amdgcn_kernarg_segment_ptr, run_segment<&LaneState::kernel_arguments>},
    {intrinsic::amdgcn_implicitarg_ptr, run_segment<&LaneState::implicit_arguments>},
    {intrinsic::amdgcn_dispatch_ptr, run_segment<&LaneState::dispatch_packet>},
    {intrinsic::amdgcn_if, run_split},
    {intrinsic::amdgcn_else, run_split},
    {intrinsic::amdgcn_if_break, run_break},
    {intrinsic::amdgcn_loop, run_loop},
    {intrinsic::amdgcn_unreachable, run_unreachable},
};

} // namespace

bool decode_amdgpu(Decoder& decoder, const llvm::Instruction& instruction) {
  const Row* row = std::ranges::find(rows, intrinsic_id(instruction), &Row::id);
  if (row == std::end(rows))
    return false;
  Step step{row->run, decoder.result()};
  for (unsigned n = 0; n < llvm::cast<llvm::CallInst>(instruction).arg_size(); ++n)
    step.in[n] = decoder.operand(n);
  decoder.add(std::move(step));
  return true;
}

void describe_launch(Machine& machine, const llvm::Function& kernel, std::span<const Cell> arguments) {
  std::vector<uint64_t> offsets;
  uint64_t size = 0;
  for (const llvm::Argument& argument : kernel.args()) {
    offsets.push_back(llvm::alignTo(size, machine.layout.getABITypeAlign(argument.getType())));
    size = offsets.back() + machine.layout.getTypeAllocSize(argument.getType());
  }
  size = llvm::alignTo(size, 8);

  LaneState& lane = machine.lane;
  lane.kernel_arguments = machine.memory.allocate(Region::Argument, size + hidden_bytes).value_or(Cell{});
  lane.dispatch_packet = machine.memory.allocate(Region::Argument, 64).value_or(Cell{});
  if (lane.dispatch_packet.object == ObjectId::None || lane.kernel_arguments.object == ObjectId::None)
    return;
  lane.implicit_arguments = lane.kernel_arguments;
  lane.implicit_arguments.bits += size;
  Object& segment = machine.memory[lane.kernel_arguments.object];
  Object& packet = machine.memory[lane.dispatch_packet.object];
  for (const llvm::Argument& argument : kernel.args()) {
    const Shape shape = *shape_of(argument.getType(), machine.layout);
    for (const Leaf& leaf : shape.leaves)
      store_scalar(machine, segment, offsets[argument.getArgNo()] + (leaf.bit_offset / 8), leaf.width,
                   &arguments[leaf.cell], 0);
    arguments = arguments.subspan(shape.cells);
  }

  // The HSA dispatch packet, and the hidden arguments of code object version 5.
  for (size_t n = 0; n < 3; ++n) {
    packet.write(4 + (2 * n), 2, {lane.launch.group_size[n]});
    packet.write(12 + (4 * n), 4, {uint64_t{lane.launch.group_size[n]} * lane.launch.group_count[n]});
    segment.write(size + (4 * n), 4, {lane.launch.group_count[n]});
    segment.write(size + 12 + (2 * n), 2, {lane.launch.group_size[n]});
  }
  segment.constant = packet.constant = true;
}

} // namespace ravel::llvm_ir
