#include "ir/compute.h"

#include <algorithm>
#include <cstring>

namespace ravel::ir {
namespace {

class Computation {
public:
  Computation(const Function& function, const Instruction& instruction, ValueCells values, FloatRules floats)
      : function_(function), instruction_(instruction), values_(values), floats_(floats),
        type_(function.type(instruction.results[0])), result_(values[instruction.results[0]]) {}

  bool run() {
    switch (instruction_.op) {
    case Op::Const:
    case Op::Poison:
      return constant();
    case Op::Bitcast:
      return bitcast();
    case Op::Copy:
      std::copy_n(operand(0), scalar_count(type_), result_);
      return true;
    case Op::Select:
      select();
      return true;
    case Op::Compose:
      for (uint32_t n = 0; n < length(type_); ++n)
        std::copy_n(operand(n), length(member(type_, n)), result_ + scalars_before(type_, n));
      return true;
    case Op::Extract:
    case Op::ExtractAt:
    case Op::Insert:
    case Op::InsertAt:
      move_member();
      return true;
    case Op::Shuffle:
      for (uint32_t n = 0, each = length(operand_type(0)); n < length(type_); ++n)
        result_[n] =
            operand(shuffle_pick(instruction_.immediate, n) / each)[shuffle_pick(instruction_.immediate, n) % each];
      return true;
    default:
      return by_element();
    }
  }

private:
  const Cell* operand(size_t position) const { return values_[instruction_.operands[position]]; }
  Type operand_type(size_t position) const { return function_.type(instruction_.operands[position]); }
  void poison() { std::fill_n(result_, scalar_count(type_), Cell{.poison = true}); }

  bool constant() {
    const uint64_t bits = instruction_.immediate;
    const auto cell = kind(type_) == TypeKind::Float ? floats_.constant(bits, type_) : Cell{bits};
    std::fill_n(result_, scalar_count(type_), cell.value_or(Cell{}));
    if (instruction_.op == Op::Poison)
      poison();
    return cell.has_value();
  }

  bool bitcast() {
    if (std::any_of(operand(0), operand(0) + length(operand_type(0)), [](const Cell& cell) { return cell.poison; })) {
      poison();
      return true;
    }
    std::array<uint8_t, max_value_bytes> bytes{};
    if (!to_bytes(operand(0), operand_type(0), floats_, bytes.data()) ||
        !from_bytes(bytes.data(), type_, floats_, result_))
      return false;
    for (uint32_t n = 0; n < length(type_); ++n)
      result_[n] = result_[n].with_bounds_of(operand(0)[n * length(operand_type(0)) / length(type_)]);
    return true;
  }

  void select() {
    const bool each_its_own = is_vector(operand_type(0));
    for (uint32_t n = 0; n < scalar_count(type_); ++n) {
      const Cell& condition = operand(0)[each_its_own ? n : 0];
      result_[n] = operand(condition.bits != 0 ? 1 : 2)[n];
      result_[n].poison |= condition.poison;
    }
  }

  void move_member() {
    const Op op = instruction_.op;
    const Type whole = operand_type(0);
    const Cell index = op == Op::ExtractAt || op == Op::InsertAt ? *operand(instruction_.operands.size() - 1)
                                                                 : Cell{instruction_.immediate};
    const auto position = static_cast<uint32_t>(index.bits % length(whole));
    const uint32_t count = length(member(whole, position));
    if (index.poison) {
      poison();
    } else if (op == Op::Extract || op == Op::ExtractAt) {
      std::copy_n(operand(0) + scalars_before(whole, position), count, result_);
    } else {
      std::copy_n(operand(0), scalar_count(whole), result_);
      std::copy_n(operand(1), count, result_ + scalars_before(whole, position));
    }
  }

  bool by_element() {
    const OpInfo& row = info(instruction_.op);
    const size_t count = instruction_.operands.size();
    for (uint32_t n = 0; n < length(type_); ++n) {
      std::array<Cell, max_operands> cells;
      Operands in{.type = operand_type(0)};
      bool poison = false;
      for (size_t k = 0; k < count; ++k) {
        cells[k] = operand(k)[n];
        in.bits[k] = cells[k].bits;
        poison |= cells[k].poison;
      }
      if (row.compute != nullptr || poison)
        result_[n] = {.bits = poison ? 0 : row.compute(in) & bit_mask(type_), .poison = poison};
      else if (const auto cell = floats_.compute(row.op, std::span(cells).first(count), in.type, type_))
        result_[n] = *cell;
      else
        return false;
      // A compiler may remove an op that changes nothing, so such a result keeps its operand's bounds.
      for (size_t k = 0; row.compute != nullptr && k < count; ++k)
        if (sign_extend(cells[k].bits, in.type) == sign_extend(result_[n].bits, type_) ||
            cells[k].bits == result_[n].bits)
          result_[n] = result_[n].with_bounds_of(cells[k]);
    }
    return true;
  }

  const Function& function_;
  const Instruction& instruction_;
  ValueCells values_;
  FloatRules floats_;
  Type type_;
  Cell* result_;
};

} // namespace

bool compute(const Function& function, const Instruction& instruction, ValueCells values, FloatRules floats) {
  return Computation(function, instruction, values, floats).run();
}

bool to_bytes(const Cell* value, Type type, FloatRules floats, uint8_t* bytes) {
  const size_t size = bit_width(type) / 8;
  for (size_t n = 0; n < length(type); ++n) {
    if (kind(type) == TypeKind::Float && !floats.has_fixed_bits(value[n], type))
      return false;
    std::memcpy(bytes + (n * size), &value[n].bits, size);
  }
  return true;
}

bool from_bytes(const uint8_t* bytes, Type type, FloatRules floats, Cell* value) {
  const size_t size = bit_width(type) / 8;
  for (size_t n = 0; n < length(type); ++n) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes + (n * size), size);
    const auto cell = kind(type) == TypeKind::Float ? floats.from_bits(bits, type) : Cell{bits};
    if (!cell)
      return false;
    value[n] = *cell;
  }
  return true;
}

} // namespace ravel::ir
