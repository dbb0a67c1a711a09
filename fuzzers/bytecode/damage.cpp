#include "fuzzers/bytecode/damage.h"

#include "pipeline/vm/layout.h"
#include "pipeline/vm/opcodes.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using vm::Instruction;
using vm::Register;

/// Where an edit is made.
struct Site {
  vm::Module& module;
  vm::Function& function;
  uint32_t position;
  Choices& choices;

  Instruction& instruction() const { return function.code[position]; }

  template <class T>
  T* any(std::vector<T>& items) const {
    return items.empty() ? nullptr : &items[choices.below(items.size())];
  }
  Register* any_register() const { return any(choices.one_in(3) ? instruction().results : instruction().operands); }
  /// Draws a number close to the old one or to `bound`, which is the first that is out of range, or else any in range.
  uint32_t near(uint64_t old, size_t bound) const {
    const auto centre = static_cast<uint32_t>(choices.one_in(3) ? bound : old);
    return choices.one_in(3) && bound != 0 ? choices.below(bound) : centre + choices.below(3) - 1;
  }
};

/// Applies `edit` to what `item` points at, and returns whether there was anything.
template <class T, class Edit>
bool edit_if_any(T* item, Edit&& edit) {
  if (item != nullptr)
    edit(*item);
  return item != nullptr;
}

bool renumber_register(const Site& at) {
  return edit_if_any(at.any_register(), [&](Register& reg) {
    reg.number = at.near(reg.number, at.choices.one_in(8) ? vm::max_bank_registers : 3);
  });
}

bool retype_register(const Site& at) {
  return edit_if_any(at.any_register(), [&](Register& reg) { reg.type = at.choices.pick(vm::bank_types); });
}

bool toggle_move(const Site& at) {
  Register* reg = at.any_register();
  return reg != nullptr && (reg->type == ir::Type::Ref || at.choices.one_in(30)) &&
         edit_if_any(reg, [](Register& each) { each.move = !each.move; });
}

bool retarget(const Site& at) {
  return edit_if_any(at.any(at.instruction().targets),
                     [&](uint32_t& target) { target = at.near(target, at.function.code.size()); });
}

bool change_callee(const Site& at) {
  return edit_if_any(at.any(at.instruction().callees), [&](ir::FunctionId& callee) {
    callee = id_at<ir::FunctionId>(at.near(index(callee), at.module.functions.size()));
  });
}

bool change_case_value(const Site& at) {
  return edit_if_any(at.any(at.instruction().case_values), [&](uint32_t& value) { value = at.near(value, 8); });
}

bool change_immediate(const Site& at) {
  if (!vm::info(at.instruction().opcode).has_immediate)
    return false;
  at.instruction().immediate += uint64_t{1} << at.choices.pick(std::array{0, 0, 1, 2, 32});
  return true;
}

bool change_opcode(const Site& at) {
  Instruction changed = at.instruction();
  changed.opcode = at.choices.pick(vm::opcode_table()).opcode;
  if (!vm::well_shaped(changed))
    return false;
  at.instruction() = std::move(changed);
  return true;
}

/// Repeats or removes the last item of a list whose length the opcode leaves open.
bool resize_list(const Site& at) {
  const auto resize = [&](auto& items, uint8_t length) {
    if (length != vm::any_length || items.empty() || at.choices.one_in(2))
      return false;
    const auto last = items.back();
    items.resize(at.choices.one_in(2) ? items.size() - 1 : items.size() + 1, last);
    return true;
  };
  Instruction& instruction = at.instruction();
  const vm::OpcodeInfo& row = vm::info(instruction.opcode);
  return resize(instruction.results, row.results) || resize(instruction.callees, row.callees) ||
         resize(instruction.operands, row.operands);
}

bool erase_instruction(const Site& at) {
  if (at.function.code.size() == 1)
    return false;
  at.function.code.erase(at.function.code.begin() + at.position);
  for (Instruction& instruction : at.function.code)
    for (uint32_t& target : instruction.targets)
      target -= target > at.position ? 1 : 0;
  return true;
}

bool swap_with_next(const Site& at) {
  std::swap(at.instruction(), at.function.code[(at.position + 1) % at.function.code.size()]);
  return true;
}

bool overwrite_instruction(const Site& at) {
  at.instruction() = at.choices.pick(at.function.code);
  return true;
}

bool change_signature(const Site& at) {
  if (at.choices.one_in(2))
    return edit_if_any(at.any(at.function.parameters), [&](Register& reg) { reg.number = at.near(reg.number, 3); });
  return edit_if_any(at.any(at.function.result_types), [&](ir::Type& type) { type = at.choices.pick(vm::bank_types); });
}

bool change_launch(const Site& at) {
  vm::Module& module = at.module;
  if (at.choices.one_in(3)) {
    std::vector<uint32_t>& words = at.choices.one_in(2) ? module.inputs.uniform : module.inputs.per_lane;
    words.resize(at.choices.below(words.size() + 2));
    return true;
  }
  uint32_t* number = at.choices.pick(std::array{&module.array_words, &module.inputs.lane_words,
                                                &module.launch.group_size[1], &module.launch.group_count[2]});
  *number = at.near(*number, 0);
  return true;
}

struct Edit {
  /// Makes the edit, and returns whether it applied at the site.
  bool (*apply)(const Site&);
  uint32_t weight;
};
/// An edit that applies at few sites has more weight.
constexpr auto edits = std::to_array<Edit>({{renumber_register, 8},
                                            {retype_register, 2},
                                            {toggle_move, 40},
                                            {retarget, 30},
                                            {change_callee, 20},
                                            {change_case_value, 20},
                                            {change_immediate, 4},
                                            {change_opcode, 12},
                                            {resize_list, 20},
                                            {erase_instruction, 5},
                                            {swap_with_next, 3},
                                            {overwrite_instruction, 3},
                                            {change_signature, 2},
                                            {change_launch, 1}});

} // namespace

void damage_module(vm::Module& module, Choices& choices) {
  std::array<uint32_t, edits.size()> weights{};
  std::ranges::transform(edits, weights.begin(), &Edit::weight);
  for (bool done = false; !done;) {
    vm::Function& function = module.functions[id_at<ir::FunctionId>(choices.below(module.functions.size()))];
    const Site site{module, function, choices.below(function.code.size()), choices};
    done = edits[choices.weighted(weights)].apply(site);
  }
}

std::string damage_bytes(std::string bytes, Choices& choices) {
  do {
    const size_t position = choices.below(bytes.size());
    const auto byte =
        static_cast<char>(choices.one_in(2) ? bytes[position] ^ (1 << choices.below(8)) : choices.bits32());
    if (choices.one_in(8))
      bytes.resize(position);
    else if (choices.one_in(6))
      bytes.insert(position, choices.between(1, 10), byte);
    else if (choices.one_in(6))
      bytes.erase(position, 1);
    else
      bytes[position] = byte;
  } while (!bytes.empty() && choices.one_in(3));
  return bytes;
}

} // namespace ravel::fuzzers
