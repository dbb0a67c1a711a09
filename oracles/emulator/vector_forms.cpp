// Binds vector rows to operands, in each of the forms that share them: plain, SDWA, op_sel, packed, mixed, dual,
// cmpx and DPP.

#include "oracles/emulator/float_unit.h"
#include "oracles/emulator/vector_unit.h"

#include <fmt/core.h>

namespace ravel::amdgpu {
namespace {

/// Binds a row to operands. The result is absent if they do not fit the row.
std::optional<Operation> bind_row(const AluRow* row, std::span<const Operand> operands) {
  if (!row || (!row->many && !row->is_float) ||
      operands.size() != size_t{row->arity} + (row->result_bits != 0) + row->has_flag)
    return std::nullopt;
  const auto fits = [](const Operand& operand, uint32_t bits) {
    return bits == 1 ? !operand.is_vector() : !operand.is_vector() || operand.words == (bits + 31) / 32;
  };
  Operation operation{.row = row, .is_vector = true};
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
    if (is_result ? row.result_bits != 16
                  : n >= row.arity || (row.sources[n].bits != 16 && operation.sources[n].field.whole()))
      return false;
    (is_result ? result : operation.sources[n].field) = high_half;
  }

  if (const auto unused = statement.take("dst_unused")) {
    result.is_signed = unused == "UNUSED_SEXT";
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

/// An integer row has a second row for `clamp`. A float row takes `clamp` as a modifier.
const AluRow* find_row(Statement& statement, const std::string& name) {
  const AluRow* row = find_alu_row(name);
  return (!row || !row->is_float) && statement.take("clamp") ? find_alu_row(name + ":clamp") : row;
}

/// One half of a packed source. An inline float fills only the low half, except where the row takes integers.
Operand packed_half(const Operand& source, SourceType type, bool high) {
  Operand half = as_source(source, type.is_float ? type : SourceType{.bits = 32});
  if (type.bits == 16) {
    half.field = high ? high_half : low_half;
    return half;
  }
  half.value >>= high ? 32 : 0;
  return half.word(high && half.words == 2 ? 1 : 0);
}

/// A packed instruction has one part for each half of the result. `op_sel` picks the halves that the low part reads,
/// and `op_sel_hi` those that the high part reads.
bool decode_packed(Statement& statement, const AluRow* row, Instruction& instruction) {
  const std::vector<Operand>& operands = statement.operands;
  if (!row || (row->result_bits != 16 && row->result_bits != 32) || operands.size() != row->arity + size_t{1} ||
      !operands[0].is_vector() || operands[0].words != row->result_bits / 16)
    return false;
  Operation part{.row = row, .is_vector = true};
  take_float_modifiers(statement, part);
  for (const bool upper : {false, true}) {
    std::vector<bool> high = take_flags(statement, upper ? "op_sel_hi" : "op_sel");
    high.resize(max_sources, upper);
    std::vector<bool> negated =
        row->is_float ? take_flags(statement, upper ? "neg_hi" : "neg_lo") : std::vector<bool>();
    negated.resize(max_sources);
    part.result = packed_half(operands[0], {row->result_bits}, upper);
    for (size_t n = 0; n < row->arity; ++n) {
      part.sources[n] = packed_half(operands[n + 1], row->sources[n], high[n]);
      part.sources[n].negated = negated[n];
    }
    add_part(instruction, part);
  }
  return true;
}

/// In `v_fma_mix` and `v_mad_mix`, `op_sel_hi` says which sources are halves, and `op_sel` which half each is.
bool decode_mixed(Statement& statement, const AluRow* row, Instruction& instruction) {
  auto operation = bind_row(row, statement.operands);
  if (!operation)
    return false;
  std::vector<bool> high = take_flags(statement, "op_sel");
  std::vector<bool> halves = take_flags(statement, "op_sel_hi");
  high.resize(max_sources);
  halves.resize(max_sources);
  for (size_t n = 0; n < row->arity; ++n) {
    if (!halves[n])
      continue;
    operation->sources[n] = packed_half(statement.operands[n + 1], {.bits = 16, .is_float = true}, high[n]);
    operation->half_sources |= 1U << n;
  }
  if (statement.mnemonic.contains("mixhi"))
    operation->result.field = high_half;
  take_float_modifiers(statement, *operation);
  return add_part(instruction, operation);
}

/// In `v_dot4_i32_iu8` and `v_dot8_i32_iu4`, `neg_lo` says which sources are signed.
void name_dot_types(Statement& statement, std::string& name) {
  std::vector<bool> is_signed = take_flags(statement, "neg_lo");
  is_signed.resize(2);
  const char bits = name.back();
  name.resize(name.rfind('_'));
  name += fmt::format("_{}{}_{}{}", is_signed[0] ? 'i' : 'u', bits, is_signed[1] ? 'i' : 'u', bits);
}

/// Removes `form` from after the `v_`, if it stands there.
bool take_form(std::string& name, std::string_view form) {
  const bool found = std::string_view(name).substr(2).starts_with(form);
  if (found)
    name.erase(2, form.size());
  return found;
}

bool decode_parts(Statement& statement, Target target, Instruction& instruction) {
  std::string name(statement.mnemonic);
  std::vector<Operand>& operands = statement.operands;
  instruction.execute = execute_vector;
  to_plain_form(name, operands);

  // From gfx11 on, this one instruction puts an inline float in both halves.
  if (statement.mnemonic == "v_pk_fmac_f16" && target.chip->generation >= 11 && operands.size() > 1 &&
      operands[1].kind == Operand::Kind::Real) {
    operands[1] = as_source(operands[1], {.bits = 16});
    operands[1].value *= 0x1'0001;
  }
  if (name == "v_pk_mov_b32")
    return decode_packed_move(statement, instruction);
  if (take_form(name, "pk_"))
    return decode_packed(statement, find_row(statement, name), instruction);
  if (name.contains("_mix"))
    return decode_mixed(statement, find_alu_row(name), instruction);
  if (name.ends_with("_iu8") || name.ends_with("_iu4"))
    name_dot_types(statement, name);
  if (name.starts_with("v_swap_") && operands.size() == 2) {
    const AluRow* move = find_alu_row(name.replace(2, 4, "mov"));
    return add_part(instruction, bind_row(move, operands)) &&
           add_part(instruction, bind_row(move, std::array{operands[1], operands[0]}));
  }
  if (name == "v_movrels_b32" || name == "v_movreld_b32") {
    instruction.execute = name == "v_movrels_b32" ? execute_relative_source : execute_relative_result;
    name = "v_mov_b32";
  }
  if ((take_form(name, "dual_") && name == "v_cndmask_b32") || name.starts_with("v_div_fmas_")) {
    operands.push_back(scalar_operand(vcc_register, target.mask_words()));
    instruction.operands.push_back(operands.back());
  }

  // The truth table is printed as a modifier, unless it is zero.
  if (name.starts_with("v_bitop3_"))
    operands.push_back(
        {.kind = Operand::Kind::Constant, .value = static_cast<uint64_t>(statement.take_number("bitop3").value_or(0))});

  // A cmpx writes EXEC. On gfx9 it also writes a second mask, which it names.
  const Operand exec = scalar_operand(exec_register, target.mask_words());
  const bool writes_exec = name.starts_with("v_cmpx_");
  if (writes_exec) {
    name.erase(5, 1);
    if (operands.size() == 2)
      operands.insert(operands.begin(), exec);
  }
  // What an inline float means as a pair of halves differs between chips.
  if (name.ends_with("dot2_f32_f16") && operands.size() > 2 &&
      (operands[1].kind == Operand::Kind::Real || operands[2].kind == Operand::Kind::Real))
    return false;
  auto operation = bind_row(find_row(statement, name), operands);
  if (!operation || !take_fields(statement, target, *operation))
    return false;
  take_float_modifiers(statement, *operation);
  add_part(instruction, operation);
  if (writes_exec && operation->flag.number != exec_register) {
    operation->flag = exec;
    add_part(instruction, operation);
  }
  return true;
}

} // namespace

bool decode_vector(Statement& statement, Target target, Instruction& instruction) {
  if (!statement.mnemonic.starts_with("v_") || !decode_parts(statement, target, instruction))
    return false;
  const auto pattern = take_dpp(statement);
  if (!pattern)
    return true;
  instruction.moved_source = dpp_source(statement.mnemonic, *target.chip);
  if (instruction.execute != execute_vector || instruction.parts.size() != 1 ||
      !instruction.parts[0].sources[instruction.moved_source].is_vector())
    return false;
  instruction.pattern = std::make_shared<LanePattern>(*pattern);
  instruction.is_collective = true;
  instruction.execute = execute_dpp;
  return true;
}

} // namespace ravel::amdgpu
