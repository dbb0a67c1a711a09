#include "pipeline/vm/executable.h"

#include "pipeline/vm/layout.h"
#include "pipeline/vm/opcodes.h"
#include "pipeline/vm/verify.h"

#include <algorithm>

namespace ravel::vm {

static_assert(bank_types.size() * max_bank_registers <= 0x10000, "a slot must fit in 16 bits");

Result<Executable> Executable::create(const Module& module) {
  RAVEL_TRY(verify(module));
  Executable executable;
  executable.array_words_ = module.array_words;
  executable.launch_ = module.launch;
  executable.inputs_ = module.inputs;
  size_t steps = 0;
  for (const Function& function : module.functions)
    steps += function.code.size();
  executable.steps_.reserve(steps);
  for (const Function& function : module.functions)
    executable.add(function);
  return executable;
}

void Executable::add(const Function& function) {
  const FrameLayout frame(function);
  const auto slot = [&](Register reg) {
    const Access reference = reg.move ? Access::Move : Access::Share;
    return Slot{static_cast<uint16_t>(frame.slot(reg)), reg.type == ir::Type::Ref ? reference : Access::Integer};
  };
  const auto slots = [&](std::span<const Register> registers) {
    std::vector<Slot> all(registers.size());
    std::ranges::transform(registers, all.begin(), slot);
    return all;
  };
  const auto start = static_cast<uint32_t>(steps_.size());
  routines_.add({start, frame.first_reference(), frame.size(), slots(function.parameters)});
  largest_frame_ = std::max(largest_frame_, frame.size());

  for (const Instruction& instruction : function.code) {
    const OpcodeInfo& row = info(instruction.opcode);
    const std::span<const Register> operands = instruction.operands;
    Step& step = steps_.emplace_back();
    // All registers are 64 bits wide, so an integer copy can use the handler of `ZExt`, which need not look for
    // references.
    const bool copies_integer = instruction.opcode == Opcode::Copy && operands[0].type != ir::Type::Ref;
    step.handler = std::to_underlying(copies_integer ? Opcode::ZExt : instruction.opcode);
    const std::array places{&step.a, &step.b, &step.c};
    for (size_t i = 0; i < std::min(operands.size(), places.size()); ++i)
      *places[i] = slot(operands[i]);
    if (!operands.empty())
      step.spare = static_cast<uint8_t>(64 - ir::bit_width(operands[0].type));
    if (row.results == 1) {
      step.x = slot(instruction.results[0]);
      step.bits = row.has_immediate ? instruction.immediate : ir::bit_mask(instruction.results[0].type);
    }

    if (row.operands == any_length) {
      step.link = static_cast<uint32_t>(transfers_.size());
      const size_t selectors = row.callees == any_length ? 1 : 0;
      transfers_.push_back({slots(operands.subspan(selectors)), slots(instruction.results), instruction.callees});
    } else if (row.has_case_values()) {
      step.link = static_cast<uint32_t>(switches_.size());
      std::vector<SwitchCase>& cases = switches_.emplace_back();
      for (size_t i = 0; i < instruction.targets.size(); ++i)
        cases.push_back({instruction.case_values[i], start + instruction.targets[i]});
      std::ranges::sort(cases, {}, &SwitchCase::value);
    } else if (row.targets == 1) {
      step.link = start + instruction.targets[0];
    }
  }
  for (size_t n = start; n + 1 < steps_.size(); ++n)
    if (const auto pair = pair_of(steps_[n], steps_[n + 1]))
      steps_[n].handler = std::to_underlying(*pair);
}

std::optional<Executable::Pair> Executable::pair_of(const Step& first, const Step& second) {
  const Opcode one{first.handler};
  const Opcode other{second.handler};
  if (one == Opcode::ZExt && other == Opcode::Jump)
    return Pair::CopyJump;
  if (first.x.at != second.a.at)
    return std::nullopt;
  if (one == Opcode::Mul && other == Opcode::Add)
    return Pair::MulAdd;
  if (one >= Opcode::Eq && one <= Opcode::SLe && (other == Opcode::JumpIf || other == Opcode::JumpUnless))
    return static_cast<Pair>(std::to_underlying(Pair::EqJump) + first.handler - std::to_underlying(Opcode::Eq));
  return std::nullopt;
}

} // namespace ravel::vm
