#include "oracles/emulator/syntax.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using Kind = Operand::Kind;

constexpr Operand real(double value) { return {.kind = Kind::Real, .value = std::bit_cast<uint64_t>(value)}; }
constexpr Operand constant(uint64_t value) { return {.kind = Kind::Constant, .value = value}; }

struct NamedOperand {
  std::string_view name;
  Operand operand;
};
constexpr NamedOperand named_operands[] = {
    {"vcc", scalar_operand(vcc_register, 2)},
    {"vcc_lo", scalar_operand(vcc_register)},
    {"vcc_hi", scalar_operand(vcc_register + 1)},
    {"exec", scalar_operand(exec_register, 2)},
    {"exec_lo", scalar_operand(exec_register)},
    {"exec_hi", scalar_operand(exec_register + 1)},
    {"flat_scratch", scalar_operand(flat_scratch_register, 2)},
    {"flat_scratch_lo", scalar_operand(flat_scratch_register)},
    {"flat_scratch_hi", scalar_operand(flat_scratch_register + 1)},
    {"hwreg(HW_REG_FLAT_SCR_LO)", scalar_operand(flat_scratch_register)},
    {"hwreg(HW_REG_FLAT_SCR_HI)", scalar_operand(flat_scratch_register + 1)},
    {"hwreg(HW_REG_SH_MEM_BASES, 0, 16)", constant(private_aperture >> 48)},
    {"hwreg(HW_REG_SH_MEM_BASES, 16, 16)", constant(shared_aperture >> 48)},
    {"m0", scalar_operand(m0_register)},
    {"scc", scalar_operand(scc_register)},
    {"src_scc", scalar_operand(scc_register)},
    {"src_private_base", constant(private_aperture)},
    {"src_shared_base", constant(shared_aperture)},
    {"off", {}},
    {"null", {}},
    {"0.5", real(0.5)},
    {"1.0", real(1)},
    {"2.0", real(2)},
    {"4.0", real(4)},
    {"-0.5", real(-0.5)},
    {"-1.0", real(-1)},
    {"-2.0", real(-2)},
    {"-4.0", real(-4)},
    // 1 / (2 pi), as printed for 32 and for 64 bits.
    {"0.15915494", {.kind = Kind::Real, .value = 0x3fc45f306dc9c882}},
    {"0.15915494309189532", {.kind = Kind::Real, .value = 0x3fc45f306dc9c882}},
};

struct RegisterFile {
  std::string_view prefix;
  Kind kind;
  uint16_t first;
  uint16_t count;
};
constexpr RegisterFile register_files[] = {{"v", Kind::Vector, 0, first_agpr},
                                           {"s", Kind::Scalar, 0, general_sgprs},
                                           {"a", Kind::Vector, first_agpr, 256},
                                           {"ttmp", Kind::Scalar, first_ttmp_register, 16}};

/// Removes `open` and `close` from the ends of the text, if it has both, and says whether it did.
bool unwrap(std::string_view& text, std::string_view open, std::string_view close) {
  if (text.size() < open.size() + close.size() || !text.starts_with(open) || !text.ends_with(close))
    return false;
  text = text.substr(open.size(), text.size() - open.size() - close.size());
  return true;
}

std::optional<int64_t> parse_number(std::string_view text) {
  const bool negative = unwrap(text, "-", "");
  const auto magnitude = parse_unsigned(text);
  if (!magnitude)
    return std::nullopt;
  return static_cast<int64_t>(negative ? -*magnitude : *magnitude);
}

std::optional<Operand> parse_register(std::string_view text) {
  const Field field = unwrap(text, "", ".l") ? low_half : unwrap(text, "", ".h") ? high_half : Field{};
  for (const RegisterFile& file : register_files) {
    if (!unwrap(text, file.prefix, ""))
      continue;
    const size_t colon = unwrap(text, "[", "]") ? text.find(':') : std::string_view::npos;
    const auto first = parse_unsigned(text.substr(0, colon));
    const auto last = colon == std::string_view::npos ? first : parse_unsigned(text.substr(colon + 1));
    if (!first || !last || *last < *first || *last >= file.count || *last - *first >= 32)
      break;
    return Operand{.kind = file.kind,
                   .words = static_cast<uint8_t>(*last - *first + 1),
                   .number = static_cast<uint16_t>(file.first + *first),
                   .field = field};
  }
  return std::nullopt;
}

std::optional<Operand> parse_plain_operand(std::string_view text) {
  if (const auto found = parse_register(text))
    return found;
  if (const auto number = parse_number(text))
    return Operand{.kind = text.starts_with("0x") ? Kind::Literal : Kind::Constant,
                   .value = static_cast<uint64_t>(*number)};
  if (const auto* named = std::ranges::find(named_operands, text, &NamedOperand::name);
      named != std::end(named_operands))
    return named->operand;
  return std::nullopt;
}

std::optional<Operand> parse_operand(std::string_view text) {
  if (const auto plain = parse_plain_operand(text))
    return plain;
  unwrap(text, "lit(", ")");
  const bool is_signed = unwrap(text, "sext(", ")");
  const bool negated = unwrap(text, "neg(", ")") || unwrap(text, "-", "");
  const bool absolute = unwrap(text, "|", "|");
  auto operand = parse_plain_operand(text);
  if (operand) {
    operand->field.is_signed = is_signed;
    operand->negated = negated;
    operand->absolute = absolute;
  }
  return operand;
}

/// Takes the text up to the next blank or comma that is outside all brackets.
std::string_view next_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t,"), text.size()));
  size_t end = 0;
  for (int depth = 0; end < text.size(); ++end) {
    const char c = text[end];
    depth += int{c == '(' || c == '['} - int{c == ')' || c == ']'};
    if (depth == 0 && (c == ' ' || c == '\t' || c == ','))
      break;
  }
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(end);
  return word;
}

} // namespace

std::optional<std::string_view> Statement::take(std::string_view name) {
  const auto found = std::ranges::find(modifiers, name, &Modifier::name);
  if (found == modifiers.end())
    return std::nullopt;
  const std::string_view value = found->value;
  modifiers.erase(found);
  return value;
}

std::optional<int64_t> Statement::take_number(std::string_view name) {
  const auto found = std::ranges::find(modifiers, name, &Modifier::name);
  const auto number = found == modifiers.end() ? std::nullopt : parse_number(found->value);
  if (number)
    modifiers.erase(found);
  return number;
}

Statement parse_statement(std::string_view text) {
  Statement statement{.mnemonic = next_word(text)};
  for (const std::string_view encoding : {"_dpp", "_e32", "_e64", "_sdwa"})
    unwrap(statement.mnemonic, "", encoding);
  for (std::string_view word = next_word(text); !word.empty(); word = next_word(text)) {
    if (const auto operand = parse_operand(word)) {
      statement.operands.push_back(*operand);
      continue;
    }
    const std::string_view name = word.substr(0, word.find_first_of(":("));
    word.remove_prefix(name.size());
    if (!unwrap(word, ":", ""))
      unwrap(word, "(", ")");
    statement.modifiers.push_back({name, word});
  }
  return statement;
}

bool take_piece(std::string& name, std::string_view piece, std::string_view replacement) {
  const size_t at = name.find(piece);
  if (at != std::string::npos)
    name.replace(at, piece.size(), replacement);
  return at != std::string::npos;
}

std::string scalar_name(uint32_t number) {
  for (const auto& [name, operand] : named_operands)
    if (operand.is_scalar() && operand.words == 1 && operand.number == number)
      return std::string(name);
  return number < general_sgprs ? fmt::format("s{}", number) : fmt::format("ttmp{}", number - first_ttmp_register);
}

std::string vector_name(uint32_t number) {
  return fmt::format("{}{}", number < first_agpr ? 'v' : 'a', number % first_agpr);
}

} // namespace ravel::amdgpu
