#include "pipeline/vm/verify.h"

#include "ir/verify.h"
#include "pipeline/vm/opcodes.h"
#include "pipeline/vm/text.h"
#include "pipeline/vm/verify_flow.h"

#include <algorithm>
#include <bit>

namespace ravel::vm {
namespace {

using ir::Type;

template <class T>
bool all_differ(const std::vector<T>& items) {
  if (items.size() < 2)
    return true;
  std::vector<T> sorted = items;
  std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) == sorted.end();
}

/// A module's launch, inputs and array obey the rules of a case, so they are verified as parts of a case that does
/// nothing.
Result<> verify_launch(const Module& module) {
  ir::Function idle{.name = "main", .result_types = {Type::I32}};
  idle.blocks.add({});
  const ir::Case subject{{{std::move(idle)}, module.array_words}, module.launch, module.inputs};
  if (const auto verified = ir::verify(subject); !verified)
    return error("{}", verified.error().message);
  return {};
}

Result<> verify_registers(std::span<const Register> registers, bool may_move) {
  for (const Register reg : registers) {
    if (reg.number >= max_bank_registers)
      return error("{} is beyond the {} registers of a bank", to_string(reg), max_bank_registers);
    if (reg.move && !(may_move && reg.type == Type::Ref))
      return error("{} cannot be moved: only an operand of type ref can", to_string(reg.moved(false)));
  }
  return {};
}

Result<> verify_written(const std::vector<Register>& registers) {
  RAVEL_TRY(verify_registers(registers, false));
  if (!all_differ(registers))
    return error("a register is written twice");
  return {};
}

Result<> verify_op(const Module& module, const Instruction& instruction, const ir::OpInfo& op) {
  std::optional<Type> t;
  if (op.result == ir::Slot::T)
    t = instruction.results[0].type;
  for (size_t i = 0; i < instruction.operands.size(); ++i)
    if (op.operands[i] == ir::Slot::T)
      t = instruction.operands[i].type;
  if (t && !ir::admits(op.types, *t))
    return error("{} does not take {}", op.name, ir::name(*t));

  const auto check = [&](ir::Slot slot, Register reg) -> Result<> {
    if (!ir::fits(slot, t.value_or(Type::I32), reg.type))
      return error("{} has the wrong type for {}", to_string(reg), op.name);
    return {};
  };
  for (const Register result : instruction.results)
    RAVEL_TRY(check(op.result, result));
  for (size_t i = 0; i < instruction.operands.size(); ++i)
    RAVEL_TRY(check(op.operands[i], instruction.operands[i]));

  const uint64_t immediate = instruction.immediate;
  if ((op.immediate == ir::Immediate::Bits && immediate > ir::bit_mask(instruction.results[0].type)) ||
      (op.immediate == ir::Immediate::Dimension && immediate >= ir::Dimensions().size()) ||
      (op.immediate == ir::Immediate::InputWord && immediate >= module.inputs.uniform.size()) ||
      (op.immediate == ir::Immediate::LaneWord && immediate >= module.inputs.lane_words))
    return error("{} is out of range for {}", immediate, op.name);
  if (instruction.opcode == Opcode::InputAt && module.inputs.uniform.empty())
    return error("{} needs uniform input words", op.name);
  if ((op.effect == ir::Effect::ReadsMemory || op.effect == ir::Effect::WritesMemory) && module.array_words == 0)
    return error("{} needs an array", op.name);
  return {};
}

Result<> verify_call(const Module& module, const Instruction& call) {
  std::span<const Register> arguments = call.operands;
  if (call.opcode == Opcode::CallIndirect) {
    if (arguments.empty() || arguments[0].type != Type::I32)
      return error("an indirect call first takes an i32");
    if (!std::has_single_bit(call.callees.size()))
      return error("an indirect call needs a power of two of callees");
    arguments = arguments.subspan(1);
  }
  // Each callee is checked only once, so that a long table with many arguments takes no longer than the module is long.
  std::vector<ir::FunctionId> callees = call.callees;
  std::ranges::sort(callees);
  callees.erase(std::ranges::unique(callees).begin(), callees.end());
  for (const ir::FunctionId id : callees) {
    if (id == ir::entry_function || !module.functions.has(id))
      return error("@{} is not a function that can be called", index(id));
    const Function& callee = module.functions[id];
    if (!std::ranges::equal(arguments, callee.parameters, {}, &Register::type, &Register::type))
      return error("the arguments do not match the parameters of @{}", index(id));
    if (!std::ranges::equal(call.results, callee.result_types, {}, &Register::type))
      return error("the results do not match those of @{}", index(id));
  }
  return {};
}

Result<> verify_control(const Function& function, const Instruction& instruction) {
  const std::vector<Register>& operands = instruction.operands;
  const auto require = [&](bool holds, std::string_view what) -> Result<> {
    if (!holds)
      return error("{} takes {}", info(instruction.opcode).name, what);
    return {};
  };
  switch (instruction.opcode) {
  case Opcode::Drop:
    return require(operands[0].move, "a moved ref");
  case Opcode::JumpIf:
  case Opcode::JumpUnless:
    return require(operands[0].type == Type::I1, "an i1");
  case Opcode::Switch:
    return require(operands[0].type == Type::I32 && all_differ(instruction.case_values), "an i32 and distinct values");
  case Opcode::Yield:
    return require(operands[0].type != Type::Ref, "an integer");
  case Opcode::Return:
    return require(std::ranges::equal(operands, function.result_types, {}, &Register::type), "the function's results");
  default:
    return {};
  }
}

Result<> verify_instruction(const Module& module, const Function& function, const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (!well_shaped(instruction))
    return error("{} has the wrong fields", row.name);
  RAVEL_TRY(verify_written(instruction.results));
  RAVEL_TRY(verify_registers(instruction.operands, true));
  for (const uint32_t target : instruction.targets)
    if (target >= function.code.size())
      return error("target {} is beyond the function's end", target);
  if (row.callees != 0)
    return verify_call(module, instruction);
  return row.op ? verify_op(module, instruction, ir::info(*row.op)) : verify_control(function, instruction);
}

Result<> verify_function(const Module& module, ir::FunctionId id, uint64_t& flow_bits) {
  const Function& function = module.functions[id];
  if (const auto verified = verify_written(function.parameters); !verified)
    return error("@{}, parameters: {}", index(id), verified.error().message);
  for (size_t position = 0; position < function.code.size(); ++position)
    if (const auto verified = verify_instruction(module, function, function.code[position]); !verified)
      return error("@{}, instruction {}: {}", index(id), position, verified.error().message);
  if (function.code.empty() || info(function.code.back().opcode).falls_through)
    return error("@{}: execution can fall off the function's end", index(id));

  const FrameLayout frame(function);
  const BasicBlocks blocks(function);
  flow_bits += blocks.size() * uint64_t{frame.size()};
  if (flow_bits > max_flow_bits)
    return error("@{}: the module's blocks times its registers exceed {}", index(id), max_flow_bits);
  if (const std::optional<UnsetRead> read = find_unset_read(function, frame, blocks))
    return error("@{}, instruction {}: {} may be unset{} here", index(id), read->position, to_string(read->reg),
                 read->reg.type == Type::Ref ? " or moved" : "");
  return {};
}

} // namespace

Result<> verify(const Module& module) {
  RAVEL_TRY(verify_launch(module));
  if (module.functions.empty())
    return error("the module has no function");
  const Function& entry = module.functions[ir::entry_function];
  if (!entry.parameters.empty() || entry.result_types.size() != 1 || entry.result_types[0] == Type::Ref)
    return error("@0: the first function takes no parameters and has one integer result");

  size_t instructions = 0;
  for (const Function& function : module.functions)
    instructions += function.code.size();
  if (instructions > max_instructions)
    return error("the module has more than {} instructions", max_instructions);

  uint64_t flow_bits = 0;
  for (const ir::FunctionId id : module.functions.ids())
    RAVEL_TRY(verify_function(module, id, flow_bits));
  return {};
}

} // namespace ravel::vm
