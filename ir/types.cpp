#include "ir/types.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::ir {

static_assert(std::ranges::all_of(scalar_table, [](const ScalarInfo& row) { return &info(row.type) == &row; }),
              "rows stand in the order of Type");

Type struct_of(std::span<const Type> members) {
  uint32_t bits = static_cast<uint32_t>(members.size()) << type_bits::count_shift;
  for (size_t n = 0; n < members.size(); ++n)
    bits |= std::to_underlying(members[n]) << (n * type_bits::member_width);
  return Type{bits};
}

std::optional<Type> integer_type(uint32_t width) {
  for (const ScalarInfo& row : scalar_table)
    if (is_integer(row.type) && row.width == width)
      return row.type;
  return std::nullopt;
}

Features features_of(Type type) {
  if (is_scalar(type))
    return info(type).features;
  Features features{is_vector(type) ? Feature::Vectors : Feature::Aggregates};
  for (uint32_t n = 0; n < length(type); ++n)
    features.insert(features_of(member(type, n)));
  return features;
}

std::string name(Type type) {
  if (is_scalar(type))
    return std::string(info(type).name);
  if (is_vector(type))
    return fmt::format("<{} x {}>", length(type), info(type).name);
  if (is_array(type))
    return fmt::format("[{} x {}]", length(type), name(member(type, 0)));
  std::vector<std::string> members(length(type));
  for (uint32_t n = 0; n < members.size(); ++n)
    members[n] = name(member(type, n));
  return fmt::format("{{{}}}", join(members, ", "));
}

} // namespace ravel::ir
