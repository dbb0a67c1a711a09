#include "pipeline/source/dialect.h"

#include "ir/floats.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ravel::source {
namespace {

using ir::Type;

struct Scalar {
  Type type;
  /// A signed word's name is that of the unsigned one without its `u`.
  std::string_view opencl;
  std::string_view glsl;
  std::string_view glsl_vector;
  std::string_view opencl_suffix;
  std::string_view glsl_suffix;
  std::string_view opencl_extension;
  std::string_view glsl_extension;
};

constexpr Scalar scalars[] = {
    {Type::I1, "bool", "bool", "bvec"},
    {Type::I8, "uchar", "uint8_t", "u8vec", "", "", "", "int8"},
    {Type::I16, "ushort", "uint16_t", "u16vec", "", "", "", "int16"},
    {Type::I32, "uint", "uint", "uvec", "u", "u"},
    {Type::Ref, "uint", "uint", "uvec", "u", "u"},
    {Type::I64, "ulong", "uint64_t", "u64vec", "ul", "ul", "", "int64"},
    {Type::F16, "half", "float16_t", "f16vec", "h", "hf", "cl_khr_fp16", "float16"},
    {Type::F32, "float", "float", "vec", "f", ""},
    {Type::F64, "double", "double", "dvec", "", "lf", "cl_khr_fp64"},
};

const Scalar& row(Type type) { return *std::ranges::find(scalars, element(type), &Scalar::type); }

constexpr std::string_view field_names = "abcd";
constexpr std::string_view element_names = "xyzw";

} // namespace

std::string Dialect::type(Type type, Sign sign) {
  if (is_aggregate(type))
    return aggregate(type);
  scalars_.insert(element(type));
  const Scalar& scalar = row(type);
  if (is_scalar(type))
    return std::string(pick(scalar.opencl, scalar.glsl).substr(sign == Sign::Signed ? 1 : 0));
  // OpenCL C has no vector of `bool`, so one of `uchar` stands in.
  return fmt::format("{}{}", pick(scalar.type == Type::I1 ? "uchar" : scalar.opencl, scalar.glsl_vector), length(type));
}

/// Defines a struct for an aggregate, and returns its name. An array is wrapped in a struct too, so that C can assign
/// it.
std::string Dialect::aggregate(Type whole) {
  const auto [named, is_new] = aggregates_.try_emplace(whole, fmt::format("Group{}", aggregates_.size() + 1));
  if (!is_new)
    return named->second;
  std::string fields;
  if (is_array(whole))
    fields = fmt::format("{} items[{}]; ", type(ir::member(whole, 0)), length(whole));
  else
    for (uint32_t n = 0; n < length(whole); ++n)
      fields += fmt::format("{} {}; ", type(ir::member(whole, n)), field_names[n]);
  define(is_glsl() ? fmt::format("struct {} {{ {}}};\n", named->second, fields)
                   : fmt::format("typedef struct {{ {}}} {};\n", fields, named->second));
  return named->second;
}

Expression Dialect::float_literal(Type type, uint64_t bits) {
  const double value = ir::float_value(bits, type);
  if (const Type word_type = *ir::integer_type(bit_width(type)); !std::isfinite(value))
    return reinterpret(word_type, type, literal(word_type, bits));
  std::string digits = fmt::format("{}", value);
  if (digits.find_first_of(".e") == std::string::npos)
    digits += ".0";
  return {{digits.append(pick(row(type).opencl_suffix, row(type).glsl_suffix)),
           std::signbit(value) ? Precedence::Unary : Precedence::Primary}};
}

Expression Dialect::word_literal(Type type, uint64_t bits, Sign sign) {
  const bool is_signed = sign == Sign::Signed;
  // The least signed number has no literal of its own type, since its magnitude does not fit. So the unsigned literal
  // is cast.
  if (is_signed && bits == sign_bit(type) && bit_width(type) >= 32)
    return cast(type, literal(type, bits), sign);
  const std::string digits = is_signed        ? std::to_string(sign_extend(bits, type))
                             : bits < 0x10000 ? std::to_string(bits)
                                              : fmt::format("{:#x}", bits);
  Expression number{{digits, digits.starts_with('-') ? Precedence::Unary : Precedence::Primary}};
  if (bit_width(type) < 32)
    return cast(type, number, sign);
  number.text.code += pick(row(type).opencl_suffix, row(type).glsl_suffix).substr(is_signed ? 1 : 0);
  return number;
}

Expression Dialect::literal(Type type, uint64_t bits, Sign sign) {
  Expression made;
  if (is_aggregate(type)) {
    std::vector<Expression> members;
    members.reserve(length(type));
    for (uint32_t n = 0; n < length(type); ++n)
      members.push_back(literal(ir::member(type, n), 0));
    made = compose(type, members);
  } else if (is_vector(type)) {
    made = compose(type, std::array{literal(element(type), bits)});
  } else if (type == Type::I1) {
    made = word(bits != 0 ? "true" : "false");
  } else {
    scalars_.insert(type);
    made = kind(type) == ir::TypeKind::Float ? float_literal(type, bits) : word_literal(type, bits, sign);
  }
  made.size = 0;
  made.bits = bits;
  return made;
}

Expression Dialect::cast(Type to, const Expression& scalar, Sign sign) {
  Expression made = is_glsl() ? call(type(to, sign), scalar) : prefixed(fmt::format("({})", type(to, sign)), scalar);
  made.size = scalar.size;
  return made;
}

Expression Dialect::reinterpret(Type from, Type to, const Expression& scalar) {
  const std::string result_type = type(to);
  if (!is_glsl())
    return call("as_" + result_type, scalar);
  constexpr std::string_view functions[][2] = {{"float16BitsToUint16", "uint16BitsToFloat16"},
                                               {"floatBitsToUint", "uintBitsToFloat"},
                                               {"doubleBitsToUint64", "uint64BitsToDouble"}};
  return call(functions[bit_width(from) / 32][is_integer(from) ? 1 : 0], scalar);
}

Expression Dialect::compose(Type whole, std::span<const Expression> members) {
  if (is_scalar(whole))
    return members[0];
  const std::string name = type(whole);
  std::string list = listed(members);
  if (is_array(whole))
    list = is_glsl() ? fmt::format("{}[]({})", type(ir::member(whole, 0)), list) : fmt::format("{{{}}}", list);
  if (is_glsl())
    return made_of({fmt::format("{}({})", name, list)}, members);
  return made_of({is_vector(whole) ? fmt::format("({})({})", name, list) : fmt::format("({}){{{}}}", name, list),
                  Precedence::Unary},
                 members);
}

Expression Dialect::member(Type type, const Expression& whole, uint32_t position) {
  if (is_scalar(type))
    return whole;
  if (whole.bits)
    return literal(ir::member(type, position), *whole.bits);
  return suffixed(whole, is_array(type)
                             ? fmt::format(".items[{}]", position)
                             : fmt::format(".{}", (is_vector(type) ? element_names : field_names)[position]));
}

void Dialect::define(std::string definition) {
  if (std::ranges::count(definitions_, definition) == 0)
    definitions_.push_back(std::move(definition));
}

std::string Dialect::extensions() const {
  std::string lines;
  for (const Type type : scalars_)
    if (const std::string_view name = pick(row(type).opencl_extension, row(type).glsl_extension); !name.empty())
      lines += is_glsl() ? fmt::format("#extension GL_EXT_shader_explicit_arithmetic_types_{} : require\n", name)
                         : fmt::format("#pragma OPENCL EXTENSION {} : enable\n", name);
  return lines;
}

} // namespace ravel::source
