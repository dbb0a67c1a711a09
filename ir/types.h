#pragma once

#include "ir/features.h"
#include "support/index.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ravel::ir {

enum class ValueId : uint32_t {};
enum class BlockId : uint32_t {};
enum class FunctionId : uint32_t {};

/// A function's first block. It holds the function's parameters. No edge leads to it.
constexpr BlockId entry_block{0};
/// The function that each lane runs. It has no parameters and one integer result, and nothing calls it.
constexpr FunctionId entry_function{0};

/// A scalar, a vector of scalars, or a struct or an array of both. The enumerators are the scalars. The functions below
/// pack any other type into the same word, so a type is a plain value that needs no table of the program's.
///
/// Stored bytecode holds the numbers of the first four enumerators, so those must not change.
enum class Type : uint32_t {
  // clang-format off
  I1, I32, I64, Ref, I8, I16, F16, F32, F64, PrivatePointer, GlobalPointer, UniformPointer, FlatPointer,
  // clang-format on
};

enum class TypeKind : uint8_t {
  Flag,
  /// An integer of more than one bit.
  Word,
  Float,
  /// An immutable box round an `i32`. Only VMs count its owners; elsewhere it is just that `i32`.
  Ref,
  /// Its bits are a byte's offset into one memory.
  Pointer,
  Aggregate,
};

struct ScalarInfo {
  Type type;
  std::string_view name;
  TypeKind kind;
  uint32_t width;
  Features features;
};

inline constexpr auto scalar_table = std::to_array<ScalarInfo>({
    {Type::I1, "i1", TypeKind::Flag, 1, {}},
    {Type::I32, "i32", TypeKind::Word, 32, {}},
    {Type::I64, "i64", TypeKind::Word, 64, {Feature::I64}},
    {Type::Ref, "ref", TypeKind::Ref, 32, {}},
    {Type::I8, "i8", TypeKind::Word, 8, {Feature::I8}},
    {Type::I16, "i16", TypeKind::Word, 16, {Feature::I16}},
    {Type::F16, "f16", TypeKind::Float, 16, {Feature::F16}},
    {Type::F32, "f32", TypeKind::Float, 32, {Feature::F32}},
    {Type::F64, "f64", TypeKind::Float, 64, {Feature::F64}},
    {Type::PrivatePointer, "ptr.private", TypeKind::Pointer, 32, {Feature::Pointers}},
    {Type::GlobalPointer, "ptr.global", TypeKind::Pointer, 32, {Feature::Pointers}},
    {Type::UniformPointer, "ptr.uniform", TypeKind::Pointer, 32, {Feature::Pointers}},
    {Type::FlatPointer, "ptr.flat", TypeKind::Pointer, 32, {Feature::Pointers, Feature::FlatPointers}},
});

/// This bit is set in a flat pointer that leads to global memory. Without it, the pointer leads to private memory.
constexpr uint64_t flat_global_bit = uint64_t{1} << 31;

/// The most elements of a vector or an array, and the most members of a struct.
constexpr uint32_t max_members = 4;

namespace type_bits {
// How a type is packed into its word. A scalar or a vector has five bits for its scalar and two for its length less
// one. An aggregate has that for each member, or once for an array, and then its number of members and a bit that is
// set for an array.
constexpr uint32_t length_shift = 5, member_width = 7, count_shift = 28, array_bit = 1U << 31;
} // namespace type_bits

constexpr bool is_aggregate(Type type) { return std::to_underlying(type) >> type_bits::count_shift != 0; }
constexpr bool is_array(Type type) { return (std::to_underlying(type) & type_bits::array_bit) != 0; }
constexpr bool is_scalar(Type type) { return std::to_underlying(type) >> type_bits::length_shift == 0; }
constexpr bool is_vector(Type type) { return !is_scalar(type) && !is_aggregate(type); }

/// A scalar itself, a vector's element, or the first scalar of an aggregate.
constexpr Type element(Type type) { return Type{std::to_underlying(type) % (1U << type_bits::length_shift)}; }
constexpr const ScalarInfo& info(Type type) { return scalar_table[std::to_underlying(element(type))]; }
/// The kind of a vector is that of its elements.
constexpr TypeKind kind(Type type) { return is_aggregate(type) ? TypeKind::Aggregate : info(type).kind; }
constexpr bool is_integer(Type type) { return kind(type) == TypeKind::Flag || kind(type) == TypeKind::Word; }
constexpr bool is_number(Type type) { return kind(type) == TypeKind::Word || kind(type) == TypeKind::Float; }

/// The number of a vector's or an aggregate's members, or 1 for a scalar.
constexpr uint32_t length(Type type) {
  const uint32_t bits = std::to_underlying(type);
  return is_aggregate(type) ? (bits & ~type_bits::array_bit) >> type_bits::count_shift
                            : (bits >> type_bits::length_shift) + 1;
}
constexpr Type member(Type type, uint32_t position) {
  const uint32_t shift = is_array(type) ? 0 : position * type_bits::member_width;
  return is_aggregate(type) ? Type{(std::to_underlying(type) >> shift) % (1U << type_bits::member_width)}
                            : element(type);
}

/// The vector of `count` elements of this type. A count of 1 gives the scalar itself.
constexpr Type vector_of(Type scalar, uint32_t count) {
  return Type{std::to_underlying(scalar) | ((count - 1) << type_bits::length_shift)};
}
/// The type that has as many elements as `type`, each of them a `scalar`.
constexpr Type with_element(Type type, Type scalar) { return vector_of(scalar, length(type)); }
constexpr Type array_of(Type type, uint32_t count) {
  return Type{std::to_underlying(type) | (count << type_bits::count_shift) | type_bits::array_bit};
}
Type struct_of(std::span<const Type> members);
/// Whether the type may be a member of an aggregate and, if it is a scalar, an element of a vector.
constexpr bool may_be_member(Type type) { return is_integer(type) || is_number(type); }

/// How many scalars the members before `position` hold.
constexpr uint32_t scalars_before(Type type, uint32_t position) {
  uint32_t count = 0;
  for (uint32_t n = 0; n < position; ++n)
    count += length(member(type, n));
  return count;
}
constexpr uint32_t scalar_count(Type type) { return scalars_before(type, length(type)); }

/// The width of a scalar, or of each element of a vector.
constexpr uint32_t bit_width(Type type) { return info(type).width; }
/// A mask of all the type's bits. Values are held zero-extended, so this is also the largest value.
constexpr uint64_t bit_mask(Type type) { return ~uint64_t{0} >> (64 - bit_width(type)); }
constexpr uint64_t sign_bit(Type type) { return uint64_t{1} << (bit_width(type) - 1); }
constexpr int64_t sign_extend(uint64_t bits, Type type) {
  const uint32_t spare = 64 - bit_width(type);
  return static_cast<int64_t>(bits << spare) >> spare;
}
/// The bytes that a number, or a vector of numbers, takes in memory.
constexpr uint32_t byte_size(Type type) { return length(type) * bit_width(type) / 8; }

/// The integer type of this width, if there is one.
std::optional<Type> integer_type(uint32_t width);
Features features_of(Type type);
/// The type as the case format spells it, as in `i32`, `<2 x f16>`, `[3 x i8]` or `{i1, <2 x i32>}`.
std::string name(Type type);

} // namespace ravel::ir
