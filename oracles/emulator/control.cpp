// Instructions that act on the wave as a whole: branches, calls, waits and modes.

#include "oracles/emulator/vector_unit.h"
#include "support/text.h"

namespace ravel::amdgpu {
namespace {

using Role = UndefinedUse::Role;

void nothing(Wave& /*wave*/, const Instruction& /*instruction*/) {}
void end_program(Wave& wave, const Instruction& /*instruction*/) { wave.running = false; }
void trap(Wave& wave, const Instruction& /*instruction*/) { wave.fault("a trap", wave.first_active()); }
void past_the_end(Wave& wave, const Instruction& /*instruction*/) {
  wave.fault("execution left the code", wave.first_active());
}

void branch(Wave& wave, const Instruction& instruction) {
  wave.next_pc += 4 * static_cast<uint64_t>(static_cast<int16_t>(instruction.operands[0].value));
}

template <uint16_t Register, bool IfZero>
void branch_on(Wave& wave, const Instruction& instruction) {
  const Shadowed value = wave.read(scalar_operand(Register, Register == scc_register ? 1 : wave.lanes / 32));
  const bool settled = value.undefined == 0 || (value.bits & ~value.undefined) != 0;
  if (wave.use({(value.bits == 0) == IfZero, !settled}, Role::Branch, wave.first_active()) != 0)
    branch(wave, instruction);
}

/// The program counter has 48 bits. gfx12 extends it with zeros, and the earlier chips extend it with its sign.
constexpr uint64_t counter_bits = low_bits(48);

uint64_t next_address(const Wave& wave) {
  const Kernel& kernel = wave.device.kernel;
  return (kernel.address + wave.next_pc) & (kernel.chip->generation >= 12 ? counter_bits : ~uint64_t{0});
}

void get_pc(Wave& wave, const Instruction& instruction) { wave.write(instruction.operands[0], {next_address(wave)}); }

void set_pc(Wave& wave, const Instruction& instruction) {
  const uint64_t address = wave.use(wave.read(instruction.operands.back()), Role::Branch, wave.first_active());
  wave.next_pc = (address - wave.device.kernel.address) & counter_bits;
}

void swap_pc(Wave& wave, const Instruction& instruction) {
  const uint64_t return_address = next_address(wave);
  set_pc(wave, instruction);
  wave.write(instruction.operands[0], {return_address});
}

void get_mode(Wave& wave, const Instruction& instruction) {
  wave.write(instruction.operands[0], {instruction.mode_field.extract(wave.mode.bits)});
}

void set_mode(Wave& wave, const Instruction& instruction) {
  const uint64_t value = wave.use(wave.read(instruction.operands[0]), Role::Branch, wave.first_active());
  wave.mode.bits = static_cast<uint32_t>(instruction.mode_field.insert({wave.mode.bits}, {value}).bits);
  if (wave.device.kernel.chip->generation >= 12)
    wave.mode.bits = (wave.mode.bits | FloatMode::clamps_nan) & ~FloatMode::ieee;
}

void wait(Wave& wave, const Instruction& instruction) { wave.counters.wait(instruction.waits); }

void wait_for_sources(Wave& wave, const Instruction& /*instruction*/) {
  wave.device.unfinished_stores.sources_read(wave);
}

/// The index goes to the low byte of M0. The last operand is added by the decoder, and says what is indexed.
void start_indexing(Wave& wave, const Instruction& instruction) {
  const Operand m0 = scalar_operand(m0_register);
  wave.indexed_operands = static_cast<uint32_t>(instruction.operands.back().value);
  const Shadowed indexed = Field{.shift = 0, .width = 8}.insert(wave.read(m0), wave.read(instruction.operands[0]));
  wave.write(m0, Field{.shift = 12, .width = 4}.insert(indexed, {wave.indexed_operands}));
}

void stop_indexing(Wave& wave, const Instruction& /*instruction*/) { wave.indexed_operands = 0; }

struct ControlRow {
  std::string_view name;
  void (*execute)(Wave&, const Instruction&);
  size_t operands = 0;
};

constexpr ControlRow control_rows[] = {
    {"s_endpgm", end_program},
    {"s_trap", trap, 1},
    {"s_code_end", past_the_end},
    {"s_branch", branch, 1},
    {"s_cbranch_scc0", branch_on<scc_register, true>, 1},
    {"s_cbranch_scc1", branch_on<scc_register, false>, 1},
    {"s_cbranch_vccz", branch_on<vcc_register, true>, 1},
    {"s_cbranch_vccnz", branch_on<vcc_register, false>, 1},
    {"s_cbranch_execz", branch_on<exec_register, true>, 1},
    {"s_cbranch_execnz", branch_on<exec_register, false>, 1},
    {"s_getpc_b64", get_pc, 1},
    {"s_setpc_b64", set_pc, 1},
    {"s_swappc_b64", swap_pc, 2},
    {"s_set_gpr_idx_on", start_indexing, 1},
    {"s_set_gpr_idx_off", stop_indexing},
};

/// Scheduling hints, cache control, hazard padding, and waits for instructions that the emulator lacks.
constexpr std::string_view without_effect[] = {
    "s_nop",
    "v_nop",
    "s_clause",
    "s_delay_alu",
    "s_setprio",
    "s_inst_prefetch",
    "s_set_inst_prefetch_distance",
    "global_wb",
    "global_wbinv",
    "s_sleep",
    "s_wait_expcnt",
    "s_wait_samplecnt",
    "s_wait_bvhcnt",
    "buffer_gl0_inv",
    "buffer_gl1_inv",
    "buffer_wbinvl1",
    "buffer_wbinvl1_vol",
    "buffer_inv",
    "buffer_invl2",
    "buffer_wbl2",
    "s_dcache_inv",
    "s_gl1_inv",
    "global_inv",
};

/// A counter in the last operand of a wait.
struct WaitRow {
  std::string_view name;
  Queue queue;
  uint32_t shift;
};

constexpr WaitRow wait_rows[] = {
    {"s_wait_loadcnt", Queue::VectorMemory, 0}, {"s_wait_dscnt", Queue::Local, 0},
    {"s_wait_kmcnt", Queue::Scalar, 0},         {"s_wait_loadcnt_dscnt", Queue::VectorMemory, 8},
    {"s_wait_loadcnt_dscnt", Queue::Local, 0},  {"s_wait_storecnt_dscnt", Queue::Local, 0},
    {"s_wait_storecnt_dscnt", Queue::Store, 8}, {"s_wait_storecnt", Queue::Store, 0},
    {"s_waitcnt_vscnt", Queue::Store, 0},
};

bool decode_wait(Statement& statement, Instruction& instruction) {
  const auto limit = [&](Queue queue, std::optional<int64_t> count) {
    if (count)
      instruction.waits[std::to_underlying(queue)] = *count & 63;
    instruction.execute = wait;
  };
  if (statement.mnemonic == "s_waitcnt" && statement.operands.empty()) {
    const auto shared = statement.take_number("lgkmcnt");
    limit(Queue::VectorMemory, statement.take_number("vmcnt"));
    limit(Queue::Local, shared);
    limit(Queue::Scalar, shared);
    statement.take("expcnt");
  }
  for (const WaitRow& row : wait_rows)
    if (row.name == statement.mnemonic && !statement.operands.empty() && !statement.operands[0].is_scalar())
      limit(row.queue, statement.operands.back().value >> row.shift);
  return instruction.execute == wait;
}

/// Of these counters, only `vm_vsrc` orders memory. LLVM prints those that are waited for by name, or else all the
/// counters as one number.
bool decode_alu_wait(Statement& statement, Instruction& instruction) {
  if (statement.mnemonic != "s_waitcnt_depctr" && statement.mnemonic != "s_wait_alu")
    return false;
  constexpr uint64_t vm_vsrc_bits = 7 << 2;
  const bool drains = statement.operands.empty() ? statement.take_number("depctr_vm_vsrc") == 0
                                                 : (statement.operands[0].value & vm_vsrc_bits) == 0;
  statement.modifiers.clear();
  instruction.execute = drains ? wait_for_sources : nothing;
  return true;
}

/// The field that `hwreg(HW_REG_MODE, first, count)` names. It is absent if it has bits that do not steer floats.
std::optional<Field> mode_field(std::string_view text) {
  const std::vector<std::string> parts = split(text, ',');
  if (parts.size() != 3 || (parts[0] != "HW_REG_MODE" && parts[0] != "HW_REG_WAVE_MODE"))
    return std::nullopt;
  const uint64_t first = parse_unsigned(trim(parts[1])).value_or(32);
  const uint64_t count = parse_unsigned(trim(parts[2])).value_or(0);
  if (first >= 32 || count == 0 || count > 32 - first ||
      ((low_bits(count) << first) & ~(low_bits(10) | FloatMode::saturates_halves)) != 0)
    return std::nullopt;
  return Field{.shift = static_cast<uint8_t>(first), .width = static_cast<uint8_t>(count)};
}

bool decode_mode(Statement& statement, Instruction& instruction) {
  const std::string_view name = statement.mnemonic;
  if (statement.operands.size() != 1)
    return false;
  std::optional<Field> field;
  if (name == "s_round_mode" || name == "s_denorm_mode")
    field = {.shift = static_cast<uint8_t>(name == "s_round_mode" ? 0 : FloatMode::first_denormal_bit), .width = 4};
  else if (name == "s_getreg_b32" || name == "s_setreg_b32" || name == "s_setreg_imm32_b32")
    field = statement.take("hwreg").and_then(mode_field);
  if (!field)
    return false;
  instruction.mode_field = *field;
  instruction.execute = name == "s_getreg_b32" ? get_mode : set_mode;
  return true;
}

Operand indexing_mode(std::string_view names) {
  Operand mode{.kind = Operand::Kind::Constant};
  for (const std::string& name : split(names, ','))
    mode.value |= name == "DST" ? indexed_result : 1U << ((name.back() - '0') & 3);
  return mode;
}

} // namespace

bool decode_control(Statement& statement, Target /*target*/, Instruction& instruction) {
  if (std::ranges::find(without_effect, statement.mnemonic) != std::end(without_effect) ||
      (statement.mnemonic == "s_sendmsg" && statement.take("sendmsg") == "MSG_DEALLOC_VGPRS")) {
    statement.modifiers.clear();
    instruction.execute = nothing;
    return true;
  }
  if (decode_wait(statement, instruction) || decode_alu_wait(statement, instruction) ||
      decode_mode(statement, instruction))
    return true;
  const auto* row = std::ranges::find(control_rows, statement.mnemonic, &ControlRow::name);
  if (row == std::end(control_rows) || row->operands != statement.operands.size())
    return false;
  if (const auto mode = statement.take("gpr_idx"))
    instruction.operands.push_back(indexing_mode(*mode));
  if (statement.mnemonic.starts_with("s_cbranch_vcc"))
    instruction.operands.push_back(scalar_operand(vcc_register));
  instruction.execute = row->execute;
  return true;
}

} // namespace ravel::amdgpu
