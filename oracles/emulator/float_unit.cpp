#include "oracles/emulator/float_unit.h"

#include "oracles/emulator/floats.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using namespace rows;

double value_of(u64 bits, Format format) {
  return format.bits == 16   ? +from_bits<Half>(bits)
         : format.bits == 32 ? from_bits<float>(bits)
                             : from_bits<double>(bits);
}

u64 bits_of(double value, Format format) {
  return format.bits == 16   ? to_half(value)
         : format.bits == 32 ? std::bit_cast<u32>(static_cast<float>(value))
                             : std::bit_cast<u64>(value);
}

Shadowed read_source(const Wave& wave, const Operation& operation, size_t n, uint32_t lane) {
  const Operand& source = operation.sources[n];
  const SourceType type = operation.row->sources[n];
  Shadowed value = wave.read(source, lane);
  if (type.bits == 1)
    return {(value.bits >> lane) & 1, (value.undefined >> lane) & 1};
  if (type.bits < 64)
    value = {source.field.extract(static_cast<u32>(value.bits)),
             source.field.extract(static_cast<u32>(value.undefined))};

  const bool widens = ((operation.half_sources >> n) & 1) != 0;
  const Format format{widens ? 16U : type.bits};
  value.bits &= low_bits(format.bits - (source.absolute ? 1 : 0));
  value.bits ^= source.negated ? format.sign() : 0;
  if (type.is_float && !operation.row->reads_denormals && !wave.mode.reads_denormals(format.bits))
    value.bits = format.flushed(value.bits);
  if (widens)
    value.bits = bits_of(value_of(value.bits, format), {type.bits});
  return value;
}

/// Moves a result by its row's error. Zeros, infinities and NaNs are exact, and no other result becomes one.
u64 approximated(u64 bits, Format format, i64 ulps) {
  const auto size = static_cast<i64>(bits & ~format.sign());
  const auto infinity = static_cast<i64>(format.infinity());
  if (size == 0 || size >= infinity)
    return bits;
  return (bits & format.sign()) | static_cast<u64>(std::clamp<i64>(size + ulps, 1, infinity - 1));
}

u64 finish(u64 bits, Format format, const Operation& operation, FloatMode mode) {
  // The output modifier also turns -0 into +0.
  if (operation.output_exponent != 0)
    bits = bits_of(std::ldexp(value_of(format.flushed(bits), format), operation.output_exponent) + 0.0, format);
  if (!mode.writes_denormals(format.bits))
    bits = format.flushed(bits);
  if (!operation.clamps)
    return bits;
  const double value = value_of(bits, format);
  if (std::isnan(value))
    return mode.has(FloatMode::clamps_nan) ? 0 : bits;
  return value <= 0 ? 0 : value > 1 ? bits_of(1, format) : bits;
}

/// Says what the emulator lacks to run this operation in this mode. It is empty if the mode is modelled.
std::string_view unmodelled(const Operation& operation, FloatMode mode) {
  const u32 bits = operation.row->rounding_bits;
  if (bits == 0)
    return {};
  if (!mode.rounds_to_nearest(bits))
    return "the emulator lacks rounding other than to nearest";
  if (bits == 16 && mode.has(FloatMode::saturates_halves))
    return "the emulator lacks the mode in which halves saturate";
  // In these modes the hardware ignores the output modifier, on most instructions.
  if (operation.output_exponent != 0 && (mode.has(FloatMode::ieee) || mode.writes_denormals(bits)))
    return "the emulator lacks output modifiers in IEEE mode or with denormals";
  return {};
}

} // namespace

void to_plain_form(std::string& name, std::vector<Operand>& operands) {
  struct Form {
    std::string_view piece;
    std::string_view plain;
    bool accumulates = false;
  };
  static constexpr Form forms[] = {
      {"_num_", "_"},
      {"_fmaak_", "_fma_"},
      {"_fmamk_", "_fma_"},
      {"_madak_", "_mad_"},
      {"_madmk_", "_mad_"},
      {"_fmac_", "_fma_", true},
      {"_mac_", "_mad_", true},
      {"_dot2c_", "_dot2_", true},
      {"_dot4c_", "_dot4_", true},
      {"_dot8c_", "_dot8_", true},
      {"_dot2acc_", "_dot2_", true},
  };
  for (const Form& form : forms)
    if (take_piece(name, form.piece, form.plain) && form.accumulates && !operands.empty())
      operands.push_back(operands.front());
}

void take_float_modifiers(Statement& statement, Operation& operation) {
  if (!operation.row->is_float)
    return;
  // On a compare or an integer result, `clamp` only steers exceptions.
  operation.clamps = statement.take("clamp").has_value();
  if (!operation.row->result_is_float)
    return;
  if (const auto factor = statement.take_number("mul"))
    operation.output_exponent = static_cast<int8_t>(*factor / 2);
  if (statement.take("div"))
    operation.output_exponent = -1;
}

Computed compute_float(Wave& wave, const Operation& operation, uint32_t lane) {
  const AluRow& row = *operation.row;
  if (const std::string_view lack = unmodelled(operation, wave.mode); !lack.empty())
    wave.stop(Stop::Reason::Unsupported, lack, lane);
  Sources bits;
  bits.fill(std::to_underlying(wave.mode.has(FloatMode::ieee) ? Ieee::On : Ieee::Off));
  Sources undefined{};
  for (size_t n = 0; n < row.arity; ++n) {
    const Shadowed source = read_source(wave, operation, n, lane);
    bits[n] = source.bits;
    undefined[n] = source.undefined;
  }
  Flagged<u64> result = row.one(bits);
  if (row.error_ulps != 0) {
    wave.device.completion.approximate = true;
    result.bits = approximated(result.bits, {row.result_bits}, i64{wave.device.error_sign} * row.error_ulps);
  }
  if (row.result_is_float)
    result.bits = finish(result.bits, {row.result_bits}, operation, wave.mode);
  if (row.result_is_halves)
    result.bits = finish(result.bits & 0xffff, {16}, operation, wave.mode) |
                  (finish(result.bits >> 16, {16}, operation, wave.mode) << 16);
  const Flagged<u64> doubt = undefined_result(row, bits, undefined);
  return {{result.bits, doubt.bits}, {result.flag, doubt.flag}};
}

} // namespace ravel::amdgpu
