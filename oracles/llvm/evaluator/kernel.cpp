#include "oracles/llvm/evaluator/kernel.h"

#include "oracles/llvm/evaluator/audit.h"
#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/target_machine.h"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace ravel::llvm_ir {
namespace {

using oracles::OrOutcome;

constexpr unsigned group_address_space = 3;

/// The module with the data layout that the backend will give it.
OrOutcome<std::shared_ptr<Parsed>> parse_for_amdgpu(const oracles::Artifact& artifact) {
  static const auto target = make_target_machine({"amdgcn-amd-amdhsa"});
  if (!target)
    return std::unexpected(oracles::undecided(target.error().message));
  RAVEL_LET(parsed, parse(artifact));
  llvm::Module& module = parsed->module();
  if (module.getDataLayoutStr().empty())
    module.setDataLayout((*target)->createDataLayout());
  // Releases differ in the rest of the string.
  if (module.getDataLayout().getPointerSizeInBits(group_address_space) != 32)
    return std::unexpected(oracles::undecided("the module has another target's data layout; remove that line"));
  return std::move(parsed);
}

Parameter describe(const llvm::Argument& argument, const llvm::DataLayout& layout) {
  llvm::Type* type = argument.getType();
  Parameter parameter{operand_name(argument)};
  llvm::raw_string_ostream(parameter.type) << *type;
  parameter.bytes = type->isSized() ? static_cast<uint32_t>(layout.getTypeStoreSize(type).getKnownMinValue()) : 0;
  parameter.alignment = type->isSized() ? static_cast<uint32_t>(layout.getABITypeAlign(type).value()) : 1;
  if (type->isIntegerTy()) {
    parameter.kind = Parameter::Kind::Integer;
  } else if (type->isFloatingPointTy()) {
    parameter.kind = Parameter::Kind::Float;
  } else if (type->isPointerTy() && !argument.hasPointeeInMemoryValueAttr()) {
    parameter.kind = Parameter::Kind::Pointer;
    parameter.address_space = type->getPointerAddressSpace();
  }
  return parameter;
}

/// Appends an argument's cells, and returns its buffer, if it has one.
OrOutcome<ObjectId> pass_argument(Machine& machine, const llvm::Argument& argument, const Bytes& bytes,
                                  std::vector<Cell>& cells) {
  const auto refused = [&] {
    return std::unexpected(oracles::undecided("the evaluator cannot pass a parameter", operand_name(argument)));
  };
  const auto shape = shape_of(argument.getType(), machine.layout);
  if (!shape || !shape->addressable())
    return refused();
  if (argument.getType()->isPointerTy()) {
    const auto pointer = machine.memory.allocate(Region::Argument, bytes.size(),
                                                 argument.getType()->getPointerAddressSpace(), buffer_alignment);
    if (!pointer)
      return refused();
    machine.memory[pointer->object].bytes = bytes;
    machine.memory[pointer->object].visible = true;
    cells.push_back(*pointer);
    return pointer->object;
  }
  Object value{.bytes = bytes};
  value.bytes.resize(machine.layout.getTypeStoreSize(argument.getType()));
  cells.resize(cells.size() + shape->cells);
  for (const Leaf& leaf : shape->leaves)
    load_scalar(value, leaf.bit_offset / 8, leaf.width, &cells[cells.size() - shape->cells + leaf.cell]);
  return ObjectId::None;
}

/// Each group starts with local memory of its own.
void forget_group_memory(Machine& machine, const llvm::Module& module) {
  for (const llvm::GlobalVariable& variable : module.globals()) {
    Object& object = machine.memory[machine.address_of(variable).object];
    if (variable.getAddressSpace() == group_address_space)
      object.set_taint(0, object.bytes.size(), make_taint(Level::Undef, machine.new_place(variable)));
  }
}

} // namespace

OrOutcome<std::vector<Signature>> signatures(const oracles::Artifact& module) {
  RAVEL_LET(parsed, parse_for_amdgpu(module));
  std::vector<Signature> found;
  for (const llvm::Function& function : parsed->module()) {
    if (function.isDeclaration())
      continue;
    found.push_back({function.getName().str(), function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL});
    for (const llvm::Argument& argument : function.args())
      found.back().parameters.push_back(describe(argument, parsed->module().getDataLayout()));
  }
  return found;
}

OrOutcome<KernelResult> run_kernel(const oracles::Artifact& module, const KernelCall& call) {
  RAVEL_LET(parsed, parse_for_amdgpu(module));
  const llvm::Function* kernel = parsed->module().getFunction(call.name);
  if (!kernel || kernel->isDeclaration() || kernel->arg_size() != call.arguments.size())
    return std::unexpected(oracles::undecided("no kernel has that name and that many parameters", call.name));
  if (call.original && lost_lifetime_markers(module.bytes(), parsed->module()))
    return std::unexpected(oracles::undecided("a lifetime marker is not for a whole `alloca`"));

  Machine machine(parsed->module(), {.reference = true, .original = call.original, .open_addresses = true});
  machine.lane.launch = call.launch;
  std::vector<Cell> cells;
  std::vector<ObjectId> buffers;
  for (const llvm::Argument& argument : kernel->args()) {
    RAVEL_LET(buffer, pass_argument(machine, argument, call.arguments[argument.getArgNo()], cells));
    buffers.push_back(buffer);
  }
  describe_launch(machine, *kernel, cells);
  if (call.on_access)
    machine.on_access = [&](ObjectId object, uint32_t offset, uint32_t size, bool writes, bool atomic) {
      const auto position = static_cast<uint32_t>(std::ranges::find(buffers, object) - buffers.begin());
      if (!machine.memory[object].constant)
        call.on_access({machine.lane.lane, position + (position < buffers.size() ? 0 : index(object)), offset, size,
                        writes, atomic});
    };

  KernelResult result;
  uint64_t longest_block = 0;
  for (const llvm::Function& function : parsed->module())
    for (const llvm::BasicBlock& block : function)
      longest_block = std::max<uint64_t>(longest_block, block.size());
  for (uint32_t& lane = machine.lane.lane; lane < call.launch.lanes(); ++lane) {
    if (lane % call.launch.lanes_per_group() == 0)
      forget_group_memory(machine, parsed->module());
    if (const auto finished = machine.run(*kernel, cells, call.step_budget); !finished) {
      oracles::Outcome outcome = machine.outcome(finished.error());
      outcome.lane = lane;
      return std::unexpected(std::move(outcome));
    }
    result.steps.push_back((call.step_budget - machine.budget_left() + 1) * longest_block);
  }

  for (const ObjectId buffer : buffers) {
    const Object& object = machine.memory[buffer];
    result.buffers.push_back(object.bytes);
    std::vector<bool>& defined = result.defined.emplace_back(object.bytes.size());
    for (size_t n = 0; n < defined.size(); ++n)
      defined[n] = object.taint(n) == Taint::None;
  }
  return result;
}

} // namespace ravel::llvm_ir
