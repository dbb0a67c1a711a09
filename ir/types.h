#pragma once

#include "support/index.h"

#include <cstdint>
#include <string_view>

namespace ravel::ir {

enum class ValueId : uint32_t {};
enum class BlockId : uint32_t {};
enum class FunctionId : uint32_t {};

/// Holds the function's parameters. No edge leads to it.
constexpr BlockId entry_block{0};
/// What each lane runs. It has no parameters and one integer result, and nothing calls it.
constexpr FunctionId entry_function{0};

/// A `ref` is an immutable box round an `i32`. Only VMs count its owners; elsewhere it is just that `i32`.
enum class Type : uint8_t { I1, I32, I64, Ref };

constexpr std::string_view name(Type type) {
  constexpr std::string_view names[] = {"i1", "i32", "i64", "ref"};
  return names[static_cast<size_t>(type)];
}
constexpr uint32_t bit_width(Type type) { return type == Type::I1 ? 1 : type == Type::I64 ? 64 : 32; }
/// Values are held zero-extended, so this is also the largest value.
constexpr uint64_t bit_mask(Type type) { return ~uint64_t{0} >> (64 - bit_width(type)); }
constexpr int64_t sign_extend(uint64_t bits, Type type) {
  const uint32_t spare = 64 - bit_width(type);
  return static_cast<int64_t>(bits << spare) >> spare;
}

} // namespace ravel::ir
