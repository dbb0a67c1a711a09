#pragma once

#include "oracles/spirv/evaluator/arithmetic.h"
#include "oracles/spirv/evaluator/float_arithmetic.h"
#include "oracles/spirv/evaluator/layout.h"

#include <span>
#include <vector>

namespace ravel::spirv::evaluator {

/// The bits of one scalar, zero-extended.
struct Scalar {
  uint64_t bits = 0;
  Marks marks = Marks::None;
};

inline Scalar read_scalar(const Cell* cell, uint32_t width) {
  if (width <= 32)
    return {cell->bits & ones(width), cell->marks};
  return {cell[0].bits | (uint64_t{cell[1].bits} << 32), cell[0].marks | cell[1].marks};
}

inline void write_scalar(Cell* cell, uint32_t width, Scalar scalar) {
  cell[0] = {static_cast<uint32_t>(scalar.bits & ones(width)), scalar.marks};
  if (width > 32)
    cell[1] = {static_cast<uint32_t>(scalar.bits >> 32), scalar.marks};
}

/// The ways in which atomics, reductions and scans combine two integers into one.
enum class Combination : uint8_t { Add, Multiply, And, Or, Xor, SMin, UMin, SMax, UMax };
Scalar combine(Combination combination, uint32_t width, Scalar a, Scalar b);

/// The instructions that compute values from values, and need neither memory nor a lane. values.cpp has integers and
/// composites, values_floats.cpp has floats taken one at a time, and values_geometry.cpp has linear algebra.
class Values {
public:
  /// The values are kept in `cells`, each where `layout` says.
  Values(const Layout& layout, std::span<Cell> cells, uint32_t junk)
      : layout_(layout), cells_(cells.data()), junk_(junk) {}

  /// Computes an instruction's result. Returns false if the evaluator lacks the instruction.
  bool compute(const Instruction& instruction);
  /// Like `compute`, for an instruction of GLSL.std.450.
  bool compute_extended(uint32_t instruction, const Slot& result, std::span<const Id> operands);
  /// Modf and Frexp, which have two results.
  void split(bool by_exponent, Id operand, const Slot& first, const Slot& second);

  std::span<Cell> cells(const Slot& slot) const { return {cells_ + slot.offset, slot.cells()}; }
  std::span<Cell> cells(Id value) const { return cells(layout_.slot(value)); }
  /// Reads one component of a value. A scalar stands for all components.
  Scalar read(Id value, uint32_t component = 0) const {
    const Slot& slot = layout_.slot(value);
    return read_scalar(cell(slot, component), slot.type->width);
  }
  void write(const Slot& slot, uint32_t component, Scalar scalar) {
    write_scalar(cell(slot, component), slot.type->width, scalar);
  }
  /// Reads one component as a float. An integer is read as signed.
  Real read_real(Id value, uint32_t component) const;
  /// An integer or a Boolean gets the value itself, which must be a small whole number.
  void write_real(const Slot& slot, uint32_t component, const Real& real);

private:
  Cell* cell(const Slot& slot, uint32_t component) const {
    return cells_ + slot.offset + (size_t{component} * slot.type->step);
  }

  void apply(const Arithmetic& arithmetic, const Slot& result, std::span<const Id> operands);
  void bitcast(const Slot& result, Id operand);
  /// A bitcast keeps what is known of its operand as a float, since the bits are the same.
  void keep_error(const Slot& result, uint32_t component, Id operand);
  void select(const Slot& result, std::span<const Id> operands);
  void fold_booleans(const Slot& result, Id operand, uint64_t settling);
  void shuffle(const Slot& result, std::span<const uint32_t> operands);
  void index_vector(const Slot& result, std::span<const Id> operands);

  bool compute_floats(const Instruction& instruction);
  bool compute_extended_floats(uint32_t instruction, const Slot& result, std::span<const Id> operands);
  void apply(FloatArithmetic arithmetic, const Slot& result, std::span<const Id> operands);
  void convert_to_float(const Slot& result, Id operand, bool is_signed);
  void convert_to_integer(const Slot& result, Id operand, bool is_signed);
  bool convert_packed(uint32_t instruction, const Slot& result, Id operand);
  const FloatFormat& format(const Slot& slot) const { return float_format(slot.type->width, layout_.relaxed); }

  bool compute_product(const Instruction& instruction);
  bool compute_geometry(uint32_t instruction, const Slot& result, std::span<const Id> operands);
  std::vector<Real> read_reals(Id value) const;
  /// A compiler may undo a conversion, so its result remembers the terms that led to its operand.
  void keep_bounds(const Slot& result, uint32_t component, Id operand);
  void write_reals(const Slot& slot, std::span<const Real> reals);

  const Layout& layout_;
  Cell* cells_;
  uint32_t junk_;
};

} // namespace ravel::spirv::evaluator
