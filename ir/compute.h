#pragma once

#include "ir/floats.h"
#include "ir/program.h"

namespace ravel::ir {

/// The cells of a function's values, `stride` of them for each.
struct ValueCells {
  Cell* first = nullptr;
  uint32_t stride = 1;

  Cell* operator[](ValueId value) const { return first + (size_t{index(value)} * stride); }
};

/// Computes the result of a pure instruction, other than one that makes a pointer, which must be checked against its
/// memory. Returns false if the float rules leave the result open.
bool compute(const Function& function, const Instruction& instruction, ValueCells values, FloatRules floats);

/// Convert a number or a vector of numbers to its bytes in memory, and back. Each returns false if the float rules
/// forbid it.
bool to_bytes(const Cell* value, Type type, FloatRules floats, uint8_t* bytes);
bool from_bytes(const uint8_t* bytes, Type type, FloatRules floats, Cell* value);
constexpr size_t max_value_bytes = max_members * sizeof(uint64_t);

} // namespace ravel::ir
