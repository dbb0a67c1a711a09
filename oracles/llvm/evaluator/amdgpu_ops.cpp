// What an AMDGPU lane can ask about its launch, and the control-flow intrinsics that code generation adds.

#include "oracles/emulator/abi/launch_fields.h"
#include "oracles/llvm/evaluator/buffers.h"
#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/parameters.h"
#include "oracles/llvm/evaluator/promises.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace ravel::llvm_ir {
namespace {

namespace intrinsic = llvm::Intrinsic;

/// The size of the hidden arguments before version 5 of code objects, when they were fewer and different.
constexpr uint32_t old_hidden_bytes = 56;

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

const Step* run_lds_kernel_id(Machine& machine, const Step& step, Cell* frame) {
  frame[step.result] = machine.lane.lds_kernel_id;
  return machine.rules.original ? machine.stop(step, Stop::Reason::Unsupported, "the kernel's LDS is already lowered")
                                : step.next();
}

// The steps below treat the lane as a wave of its own, so a mask is 1 if it has the lane. That checks the conditions
// and how the masks are threaded, but not where a wave reconverges.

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

/// Whether a generic pointer points into LDS, or into the lane's stack.
template <bool Shared>
const Step* run_is_in(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = frame[step.in[0]];
  const Object& object = machine.memory[pointer.object];
  const bool is_placed =
      machine.rules.open_addresses && pointer.object != ObjectId::None && object.holds(pointer.bits, 0);
  frame[step.result] = {Shared ? object.address_space == llvm::AMDGPUAS::LOCAL_ADDRESS : object.region == Region::Stack,
                        derived(pointer.taint, is_placed ? Taint::None : make_taint(Level::Open, step.place))};
  return step.next();
}

struct Row {
  unsigned id;
  decltype(Step::run) run;
  /// The attribute by which a function promises not to call the intrinsic.
  std::string_view forbidden_by{};
};

constexpr Row rows[] = {
    {intrinsic::amdgcn_workitem_id_x, run_id<false, 0>, "amdgpu-no-workitem-id-x"},
    {intrinsic::amdgcn_workitem_id_y, run_id<false, 1>, "amdgpu-no-workitem-id-y"},
    {intrinsic::amdgcn_workitem_id_z, run_id<false, 2>, "amdgpu-no-workitem-id-z"},
    {intrinsic::amdgcn_workgroup_id_x, run_id<true, 0>, "amdgpu-no-workgroup-id-x"},
    {intrinsic::amdgcn_workgroup_id_y, run_id<true, 1>, "amdgpu-no-workgroup-id-y"},
    {intrinsic::amdgcn_workgroup_id_z, run_id<true, 2>, "amdgpu-no-workgroup-id-z"},
    {intrinsic::amdgcn_kernarg_segment_ptr, run_segment<&LaneState::kernel_arguments>},
    {intrinsic::amdgcn_implicitarg_ptr, run_segment<&LaneState::implicit_arguments>, "amdgpu-no-implicitarg-ptr"},
    {intrinsic::amdgcn_dispatch_ptr, run_segment<&LaneState::dispatch_packet>, "amdgpu-no-dispatch-ptr"},
    {intrinsic::amdgcn_lds_kernel_id, run_lds_kernel_id},
    {intrinsic::amdgcn_is_shared, run_is_in<true>},
    {intrinsic::amdgcn_is_private, run_is_in<false>},
    {intrinsic::amdgcn_if, run_split},
    {intrinsic::amdgcn_else, run_split},
    {intrinsic::amdgcn_if_break, run_break},
    {intrinsic::amdgcn_loop, run_loop},
    {intrinsic::amdgcn_unreachable, run_unreachable},
};

/// `immediate` is the position of the intrinsic's row.
const Step* run_allowed(Machine& machine, const Step& step, Cell*) {
  return machine.keeps(step, machine.promises->use(rows[step.immediate].forbidden_by)) ? step.next() : nullptr;
}

bool has_old_hidden_arguments(const llvm::Module& module) {
  return llvm::any_of(std::array{"amdhsa_code_object_version", "amdgpu_code_object_version"}, [&](const char* flag) {
    const auto* version = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(module.getModuleFlag(flag));
    return version && version->getValue().ult(500);
  });
}

/// Fills a segment from `start` on. The bytes that no field covers get open values.
void write_fields(Object& segment, uint64_t start, const std::vector<amdgpu::LaunchField>& fields, uint32_t place) {
  segment.set_taint(start, segment.bytes.size() - start, make_taint(Level::Open, place));
  for (const amdgpu::LaunchField& field : fields)
    segment.write(start + field.offset, field.bytes, {field.value});
  segment.constant = true;
}

/// Copies an argument into the segment: its cells, or for `byref` what they point to.
void store_argument(Machine& machine, Object& segment, uint64_t start, const llvm::Argument& argument,
                    std::span<const Cell> cells, uint32_t place) {
  if (argument.hasByRefAttr()) {
    const Object& object = machine.memory[cells[0].object];
    const uint64_t bytes =
        promised_bytes(argument.getParent()->getAttributes().getParamAttrs(argument.getArgNo()), machine.layout);
    for (size_t n = 0; n < std::min({bytes, object.bytes.size(), segment.bytes.size() - start}); ++n)
      segment.write(start + n, 1, {object.bytes[n], object.taint(n), object.origin(n).object});
    return;
  }
  const Shape shape = *shape_of(argument.getType(), machine.layout);
  for (const Leaf& leaf : shape.leaves) {
    const uint64_t offset = start + (leaf.bit_offset / 8);
    if (leaf.bit_offset % 8 != 0 || is_resource_type(leaf.type, machine.layout))
      segment.set_taint(offset, leaf.bytes(), make_taint(Level::Open, place));
    else
      store_scalar(machine, segment, offset, leaf.width, &cells[leaf.cell], 0);
  }
}

} // namespace

bool decode_amdgpu(Decoder& decoder, const llvm::Instruction& instruction) {
  const Row* row = std::ranges::find(rows, intrinsic_id(instruction), &Row::id);
  if (row == std::end(rows))
    return false;
  if (decoder.machine.promises && !row->forbidden_by.empty())
    decoder.add({.run = run_allowed, .immediate = static_cast<uint64_t>(row - rows)});
  Step step{row->run, decoder.result()};
  for (unsigned n = 0; n < llvm::cast<llvm::CallInst>(instruction).arg_size(); ++n)
    step.in[n] = decoder.operand(n);
  decoder.add(std::move(step));
  return true;
}

void describe_launch(Machine& machine, const llvm::Function& kernel, std::span<const Cell> arguments) {
  const ArgumentBlock block = lay_out_arguments(kernel);
  const uint64_t size = amdgpu::hidden_arguments_offset(block.bytes);

  LaneState& lane = machine.lane;
  const bool old = machine.rules.original && has_old_hidden_arguments(*kernel.getParent());
  const auto allocate = [&](uint64_t bytes) {
    return machine.memory.allocate(Region::Argument, bytes, llvm::AMDGPUAS::CONSTANT_ADDRESS).value_or(Cell{});
  };
  lane.kernel_arguments = allocate(size + (old ? old_hidden_bytes : amdgpu::hidden_argument_bytes));
  lane.dispatch_packet = allocate(amdgpu::dispatch_packet_bytes);
  if (lane.dispatch_packet.object == ObjectId::None || lane.kernel_arguments.object == ObjectId::None)
    return;
  lane.implicit_arguments = lane.kernel_arguments;
  lane.implicit_arguments.bits += size;
  Object& segment = machine.memory[lane.kernel_arguments.object];
  Object& packet = machine.memory[lane.dispatch_packet.object];
  const uint32_t place = machine.new_place(kernel);
  for (const llvm::Argument& argument : kernel.args()) {
    store_argument(machine, segment, block.offsets[argument.getArgNo()], argument, arguments, place);
    arguments = arguments.subspan(shape_of(argument.getType(), machine.layout)->cells);
  }

  write_fields(segment, size, old ? std::vector<amdgpu::LaunchField>() : amdgpu::hidden_argument_fields(lane.launch),
               place);
  write_fields(packet, 0, amdgpu::dispatch_packet_fields(lane.launch), place);
  const llvm::MDNode* node = kernel.getMetadata("llvm.amdgcn.lds.kernel.id");
  const auto* id = node && node->getNumOperands() == 1
                       ? llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(node->getOperand(0))
                       : nullptr;
  lane.lds_kernel_id = id ? Cell{id->getLimitedValue(UINT32_MAX)} : Cell{.taint = make_taint(Level::Open, place)};
}

} // namespace ravel::llvm_ir
