// The scalar ALU: binds rows to operands, and runs them.

#include "oracles/emulator/float_unit.h"

namespace ravel::amdgpu {
namespace {

Computed compute(Wave& wave, const Operation& operation) {
  const AluRow& row = *operation.row;
  if (row.is_float) [[unlikely]]
    return compute_float(wave, operation, 0);
  Sources bits{};
  Sources undefined{};
  for (size_t n = 0; n < row.arity; ++n) {
    const Shadowed source = wave.read(operation.sources[n]);
    bits[n] = source.bits;
    undefined[n] = source.undefined;
  }
  const auto result = row.one(bits);
  const auto doubt =
      (undefined[0] | undefined[1] | undefined[2]) == 0 ? Flagged<uint64_t>{} : undefined_result(row, bits, undefined);
  if (row.form != Form::Tests)
    return {{result.bits, doubt.bits}, {result.flag, doubt.flag}};
  // If one defined bit is set, the result is not zero, whatever the undefined bits hold.
  return {{result.bits, doubt.bits}, {result.bits != 0, doubt.bits != 0 && (result.bits & ~doubt.bits) == 0}};
}

void commit(Wave& wave, const Operation& operation, const Computed& result) {
  wave.write(operation.result, result.value);
  wave.write(operation.flag, result.flag);
}

void execute_one(Wave& wave, const Instruction& instruction) {
  commit(wave, instruction.parts[0], compute(wave, instruction.parts[0]));
}

void execute_two(Wave& wave, const Instruction& instruction) {
  const Computed second = compute(wave, instruction.parts[1]);
  execute_one(wave, instruction);
  commit(wave, instruction.parts[1], second);
}

/// `s_movrels` and `s_movreld`: M0 is added to the number of the source or of the destination.
template <bool IndexesSource>
void execute_relative(Wave& wave, const Instruction& instruction) {
  Operation move = instruction.parts[0];
  Operand& indexed = IndexesSource ? move.sources[0] : move.result;
  const Shadowed index = wave.read(scalar_operand(m0_register));
  const bool inside = indexed.number + index.bits + indexed.words <= wave.device.kernel.allocation.sgprs;
  indexed.number += index.bits;
  if (IndexesSource && (!inside || index.undefined != 0)) {
    // Reading a vector's element past its end is poison in LLVM IR, and may be speculated.
    wave.write(move.result, {inside ? wave.read(indexed).bits : wave.device.junk.at(0), ~uint64_t{0}});
    return;
  }
  wave.use(index, UndefinedUse::Role::Address, wave.first_active());
  if (inside)
    commit(wave, move, compute(wave, move));
  else
    wave.fault("a register beyond the declared count", wave.first_active());
}

/// Binds a row to operands. The result is absent if they do not fit the row.
std::optional<Operation> bind_row(const AluRow* row, std::span<const Operand> operands) {
  if (!row || row->many || operands.empty())
    return std::nullopt;
  const auto fits = [](const Operand& operand, uint32_t bits) {
    return !operand.is_vector() && (!operand.is_scalar() || operand.words == (bits + 31) / 32);
  };
  Operation operation{.row = row};
  if (row->result_bits != 0) {
    operation.result = operands.front();
    operands = operands.subspan(row->form == Form::Updates ? 0 : 1);
    if (!fits(operation.result, row->result_bits))
      return std::nullopt;
  }
  if (row->has_flag || row->form == Form::Tests)
    operation.flag = scalar_operand(scc_register);
  for (size_t n = 0; n < row->arity; ++n) {
    if (row->sources[n].bits == 1) {
      operation.sources[n] = scalar_operand(scc_register);
      continue;
    }
    if (operands.empty() || !fits(operands.front(), row->sources[n].bits))
      return std::nullopt;
    operation.sources[n] = as_source(operands.front(), row->sources[n]);
    operands = operands.subspan(1);
  }
  return operands.empty() ? std::optional(operation) : std::nullopt;
}

/// `s_NAME` and `v_s_NAME` run the float row `v_NAME`. A half's result clears the high half of its register.
bool decode_float(Statement& statement, Instruction& instruction) {
  std::string name = "v" + std::string(statement.mnemonic.substr(statement.mnemonic.find("s_") + 1));
  std::vector<Operand> operands = statement.operands;
  to_plain_form(name, operands);
  const bool reads_high = take_piece(name, "_cvt_hi_", "_cvt_");
  auto operation = bind_row(find_alu_row(name), operands);
  if (!operation)
    return false;
  if (reads_high)
    operation->sources[0].field = high_half;
  take_float_modifiers(statement, *operation);
  instruction.parts.push_back(*operation);
  instruction.execute = execute_one;
  return true;
}

} // namespace

bool decode_scalar(Statement& statement, Target /*target*/, Instruction& instruction) {
  if (statement.mnemonic.starts_with("v_s_") ||
      (statement.mnemonic.starts_with("s_") &&
       (statement.mnemonic.contains("_f16") || statement.mnemonic.contains("_f32"))))
    return decode_float(statement, instruction);
  if (!statement.mnemonic.starts_with("s_"))
    return false;
  const auto add = [&](std::string_view row, std::span<const Operand> operands) {
    const auto operation = bind_row(find_alu_row(row), operands);
    if (operation)
      instruction.parts.push_back(*operation);
    return operation.has_value();
  };
  std::string name(statement.mnemonic);
  const std::vector<Operand>& operands = statement.operands;
  const bool wide = name.ends_with("_b64");
  const std::string_view move = wide ? "s_mov_b64" : "s_mov_b32";

  // Both `s_OP_saveexec d, a` and `s_OP_wrexec d, a` set `exec = a OP exec`. The first leaves the old EXEC in d, and
  // the second leaves the new EXEC there.
  const bool saves = take_piece(name, "_saveexec");
  if ((saves || take_piece(name, "_wrexec")) && operands.size() == 2) {
    const Operand exec = scalar_operand(exec_register, wide ? 2 : 1);
    std::array logic{exec, operands[1], exec};
    // These forms negate `a`, and the rows negate their second source.
    if (take_piece(name, "n1_", "n2_") || take_piece(name, "not0", "not1"))
      std::swap(logic[1], logic[2]);
    instruction.execute = execute_two;
    return (saves ? add(move, std::array{operands[0], exec})
                  : add(name, std::array{operands[0], logic[1], logic[2]})) &&
           add(name, logic);
  }
  if (name.starts_with("s_movrels_") || name.starts_with("s_movreld_")) {
    instruction.execute = name.starts_with("s_movrels_") ? execute_relative<true> : execute_relative<false>;
    return add(move, operands);
  }
  instruction.execute = execute_one;
  return add(name, operands);
}

} // namespace ravel::amdgpu
