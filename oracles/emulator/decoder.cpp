#include "oracles/emulator/decoder.h"

#include "support/features.h"

namespace ravel::amdgpu {
namespace {

constexpr size_t max_instruction_bytes = 12;
constexpr size_t max_cached_instructions = 30'000;

/// The half-precision form of an inline constant.
uint64_t half_bits(uint32_t single) {
  return ((single >> 16) & 0x8000) | ((((single >> 23) & 0xff) - 112) << 10) | ((single >> 13) & 0x3ff);
}

/// Decodes one statement, or one half of a dual-issue pair.
bool decode_statement(std::string_view text, Target target, Instruction& instruction) {
  Statement statement = parse_statement(text);
  instruction.operands.insert(instruction.operands.end(), statement.operands.begin(), statement.operands.end());
  for (const auto family :
       {decode_control, decode_barrier, decode_cross_lane, decode_atomic, decode_memory, decode_scalar, decode_vector})
    if (family(statement, target, instruction))
      return statement.modifiers.empty();
  return false;
}

} // namespace

Operand as_source(Operand operand, SourceType type) {
  if (operand.kind == Operand::Kind::Literal) {
    // A 32-bit literal is the high word of a double, and is sign-extended for a 64-bit integer source only if that is
    // signed.
    const auto word = static_cast<uint32_t>(operand.value);
    operand.value = type.is_float && type.bits == 64 ? uint64_t{word} << 32
                    : type.is_signed                 ? static_cast<uint64_t>(static_cast<int32_t>(word))
                                                     : word;
    operand.kind = Operand::Kind::Constant;
  } else if (operand.kind == Operand::Kind::Real) {
    const auto single = std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(operand.value)));
    // Adding this rounds 1 / (2 pi) to the nearest half. Every other inline constant is exact.
    constexpr uint32_t rounding = 1U << 12;
    operand.value = type.bits == 64 ? operand.value : type.bits == 16 ? half_bits(single + rounding) : single;
    operand.kind = Operand::Kind::Constant;
  }
  return operand;
}

Instruction decode(std::string text, uint32_t size, Target target) {
  Instruction instruction{.size = size};
  const std::string_view whole = text;
  const size_t joint = whole.find("::");
  if (!decode_statement(whole.substr(0, joint), target, instruction) ||
      (joint != std::string_view::npos && !decode_statement(whole.substr(joint + 2), target, instruction)))
    instruction.execute = nullptr;
  instruction.text = std::move(text);
  return instruction;
}

const Instruction* Decoder::at(std::string_view bytes) {
  // No encoding is the start of another, so the first length that matches is right.
  for (size_t size = 4; size <= std::min(bytes.size(), max_instruction_bytes); size += 4)
    if (const auto found = by_encoding_.find(bytes.substr(0, size)); found != by_encoding_.end())
      return &found->second;
  auto printed = disassembler_(bytes);
  if (!printed)
    return nullptr;
  const uint32_t size = printed->size;
  Instruction instruction = printed->faithful
                                ? decode(std::move(printed->text), size, target_)
                                : Instruction{.misread = true, .size = size, .text = std::move(printed->text)};
  if (instruction.execute)
    instruction.hazards = hazard_facts(instruction.text, target_, sgpr_reads_);
  return &by_encoding_.emplace(bytes.substr(0, size), std::move(instruction)).first->second;
}

void Decoder::trim() {
  if (by_encoding_.size() > max_cached_instructions || wants_features())
    by_encoding_ = decltype(by_encoding_)();
}

void Decoder::note_emitted(std::string_view code) const {
  while (const auto printed = wants_features() && !code.empty() ? disassembler_(code) : std::nullopt) {
    note_feature("emitted", target_.chip->generation, hash_text(printed->text.substr(0, printed->text.find(' '))));
    code.remove_prefix(std::min<size_t>(printed->size, code.size()));
  }
}

} // namespace ravel::amdgpu
