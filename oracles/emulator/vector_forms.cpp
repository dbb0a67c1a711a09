// Binds vector rows to operands, in each of the forms that share them: plain, SDWA, op_sel, packed, dual and cmpx.

#include "oracles/emulator/vector_unit.h"

#include <fmt/core.h>

namespace ravel::amdgpu {
namespace {

/// Nothing if the operands do not fit the row.
std::optional<Operation> bind_row(const AluRow* row, std::span<const Operand> operands) {
  if (!row || !row->many || operands.size() != size_t{row->arity} + (row->result_bits != 0) + row->has_flag)
    return std::nullopt;
  const auto fits = [](const Operand& operand, uint32_t bits) {
    return bits == 1 ? !operand.is_vector() : !operand.is_vector() || operand.words == (bits + 31) / 32;
  };
  Operation operation{.row = row};
  auto next = operands.begin();
  if (row->result_bits != 0)
    operation.result = *next++;
  if (row->has_flag)
    operation.flag = *next++;
  if (row->result_bits == 16 && operation.result.field.whole())
    operation.result.field = low_half;
  bool valid = fits(operation.result, row->result_bits) && operation.flag.words <= 2;
  for (size_t n = 0; n < row->arity; ++n) {
    operation.sources[n] = as_source(*next++, row->sources[n]);
    valid &= fits(operation.sources[n], row->sources[n].bits);
  }
  return valid ? std::optional(operation) : std::nullopt;
}

/// The digits of a modifier such as `op_sel:[1,0,1]`.
std::vector<bool> take_flags(Statement& statement, std::string_view name) {
  std::vector<bool> flags;
  for (const char c : statement.take(name).value_or(""))
    if (c == '0' || c == '1')
      flags.push_back(c == '1');
  return flags;
}

/// Applies an SDWA selector, if the statement has it. Returns false for one that is not known.
bool take_selector(Statement& statement, std::string_view name, Field& field) {
  struct Selector {
    std::string_view name;
    uint8_t shift;
    uint8_t width;
  };
  static constexpr Selector selectors[] = {{"BYTE_0", 0, 8},  {"BYTE_1", 8, 8},   {"BYTE_2", 16, 8}, {"BYTE_3", 24, 8},
                                           {"WORD_0", 0, 16}, {"WORD_1", 16, 16}, {"DWORD", 0, 32}};
  const auto value = statement.take(name);
  if (!value)
    return true;
  const auto* found = std::ranges::find(selectors, *value, &Selector::name);
  if (found == std::end(selectors))
    return false;
  field.shift = found->shift;
  field.width = found->width;
  return true;
}

bool take_fields(Statement& statement, Target target, Operation& operation) {
  const AluRow& row = *operation.row;
  Field& result = operation.result.field;
  // On gfx9 the 16-bit instructions that predate op_sel clear the high half. All others keep it.
  if (row.result_bits == 16 && target.chip->generation == 9)
    result.preserves = row.arity >= 3 ? !statement.mnemonic.contains("legacy")
                                      : statement.mnemonic == "v_add_i16" || statement.mnemonic == "v_sub_i16";

  const std::vector<bool> high = take_flags(statement, "op_sel");
  for (size_t n = 0; n < high.size(); ++n) {
    const bool is_result = n + 1 == high.size() && row.result_bits != 0;
    if (!high[n])
      continue;
    if (is_result ? row.result_bits != 16 : n >= row.arity || row.sources[n].bits != 16)
      return false;
    (is_result ? result : operation.sources[n].field) = high_half;
  }

  if (const auto unused = statement.take("dst_unused")) {
    if (unused == "UNUSED_SEXT")
      return false;
    result.preserves = unused == "UNUSED_PRESERVE";
  }
  return take_selector(statement, "dst_sel", result) &&
         take_selector(statement, "src0_sel", operation.sources[0].field) &&
         take_selector(statement, "src1_sel", operation.sources[1].field);
}

bool add_part(Instruction& instruction, const std::optional<Operation>& operation) {
  if (operation)
    instruction.parts.push_back(*operation);
  return operation.has_value();
}

/// `v_pk_mov_b32` moves a word of its first source to the low word, and a word of its second to the high word.
bool decode_packed_move(Statement& statement, Instruction& instruction) {
  std::vector<bool> high = take_flags(statement, "op_sel");
  high.resize(2);
  statement.take("op_sel_hi");
  bool valid = statement.operands.size() == 3;
  for (uint32_t n = 0; valid && n < 2; ++n) {
    const Operand source = statement.operands[n + 1];
    valid = (source.words == 2 || !high[n]) &&
            add_part(instruction, bind_row(find_alu_row("v_mov_b32"),
                                           std::array{statement.operands[0].word(n), source.word(high[n])}));
  }
  return valid;
}

/// One part for each half of the result. `op_sel` picks the halves that the low one reads, `op_sel_hi` the high one.
bool decode_packed(Statement& statement, const AluRow* row, Instruction& instruction) {
  for (const bool upper : {false, true}) {
    auto part = bind_row(row, statement.operands);
    if (!part || row->result_bits != 16)
      return false;
    std::vector<bool> high = take_flags(statement, upper ? "op_sel_hi" : "op_sel");
    high.resize(max_sources, upper);
    part->result.field = upper ? high_half : low_half;
    for (size_t n = 0; n < row->arity; ++n) {
      part->sources[n] = as_source(statement.operands[n + 1], {.bits = 32});
      part->sources[n].field = high[n] ? high_half : low_half;
    }
    add_part(instruction, part);
  }
  return true;
}

/// Removes `form` from after the `v_`, if it stands there.
bool take_form(std::string& name, std::string_view form) {
  const bool found = std::string_view(name).substr(2).starts_with(form);
  if (found)
    name.erase(2, form.size());
  return found;
}

} // namespace

bool decode_vector(Statement& statement, Target target, Instruction& instruction) {
  if (!statement.mnemonic.starts_with("v_"))
    return false;
  std::string name = fmt::format("{}{}", statement.mnemonic, statement.take("clamp") ? ":clamp" : "");
  std::vector<Operand>& operands = statement.operands;
  instruction.execute = execute_vector;

  if (name == "v_pk_mov_b32")
    return decode_packed_move(statement, instruction);
  if (take_form(name, "pk_"))
    return decode_packed(statement, find_alu_row(name), instruction);
  if (name.starts_with("v_swap_") && operands.size() == 2) {
    const AluRow* move = find_alu_row(name.replace(2, 4, "mov"));
    return add_part(instruction, bind_row(move, operands)) &&
           add_part(instruction, bind_row(move, std::array{operands[1], operands[0]}));
  }
  if (name == "v_movrels_b32" || name == "v_movreld_b32") {
    instruction.execute = name == "v_movrels_b32" ? execute_relative_source : execute_relative_result;
    name = "v_mov_b32";
  }
  if (take_form(name, "dual_") && name == "v_cndmask_b32") {
    operands.push_back(scalar_operand(vcc_register));
    instruction.operands.push_back(operands.back());
  }

  // The table of truths is printed as a modifier, unless it is zero.
  if (name.starts_with("v_bitop3_"))
    operands.push_back(
        {.kind = Operand::Kind::Constant, .value = static_cast<uint64_t>(statement.take_number("bitop3").value_or(0))});

  // A cmpx writes EXEC. On gfx9 it writes a second mask, which it names.
  const Operand exec = scalar_operand(exec_register, target.mask_words());
  const bool writes_exec = name.starts_with("v_cmpx_");
  if (writes_exec) {
    name.erase(5, 1);
    if (operands.size() == 2)
      operands.insert(operands.begin(), exec);
  }
  auto operation = bind_row(find_alu_row(name), operands);
  if (!operation || !take_fields(statement, target, *operation))
    return false;
  add_part(instruction, operation);
  if (writes_exec && operation->flag.number != exec_register) {
    operation->flag = exec;
    add_part(instruction, operation);
  }
  return true;
}

} // namespace ravel::amdgpu
