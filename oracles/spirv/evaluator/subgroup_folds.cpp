#include "oracles/spirv/evaluator/subgroups.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace ravel::spirv::evaluator {
namespace {

using spv::GroupOperation;
using spv::Op;

enum class Identity : uint8_t { Zero, One, Ones, Lowest, Highest };

struct IntegerRow {
  Op opcode;
  Combination combination;
  Identity identity;
};

constexpr IntegerRow integer_rows[] = {
    {Op::OpGroupNonUniformAll, Combination::And, Identity::Ones},
    {Op::OpGroupNonUniformAny, Combination::Or, Identity::Zero},
    {Op::OpGroupNonUniformIAdd, Combination::Add, Identity::Zero},
    {Op::OpGroupNonUniformIMul, Combination::Multiply, Identity::One},
    {Op::OpGroupNonUniformSMin, Combination::SMin, Identity::Highest},
    {Op::OpGroupNonUniformUMin, Combination::UMin, Identity::Ones},
    {Op::OpGroupNonUniformSMax, Combination::SMax, Identity::Lowest},
    {Op::OpGroupNonUniformUMax, Combination::UMax, Identity::Zero},
    {Op::OpGroupNonUniformBitwiseAnd, Combination::And, Identity::Ones},
    {Op::OpGroupNonUniformBitwiseOr, Combination::Or, Identity::Zero},
    {Op::OpGroupNonUniformBitwiseXor, Combination::Xor, Identity::Zero},
    {Op::OpGroupNonUniformLogicalAnd, Combination::And, Identity::Ones},
    {Op::OpGroupNonUniformLogicalOr, Combination::Or, Identity::Zero},
    {Op::OpGroupNonUniformLogicalXor, Combination::Xor, Identity::Zero},
};

uint64_t bits_of(Identity identity, uint32_t width) {
  const uint64_t highest = ones(width) >> 1;
  const uint64_t bits[] = {0, 1, ones(width), highest + 1, highest};
  return bits[std::to_underlying(identity)];
}

class IntegerFold {
public:
  IntegerFold(const IntegerRow& row, uint32_t width)
      : combination_(row.combination), width_(width), total_{bits_of(row.identity, width)} {}

  void add(const Values& lane, Id value, uint32_t component) {
    total_ = combine(combination_, width_, total_, lane.read(value, component));
  }
  void write(Values& lane, const Slot& result, uint32_t component) const { lane.write(result, component, total_); }

private:
  Combination combination_;
  uint32_t width_;
  Scalar total_;
};

/// An implementation may take the lanes in any order. So the values that raise a sum or a product are folded apart from
/// those that lower it, and zeros apart from both. That meets the largest and the least partial result of any order.
class FloatFold {
public:
  FloatFold(Op opcode, const FloatFormat& format) : opcode_(opcode), format_(&format) {}

  void add(const Values& lane, Id value, uint32_t component) {
    const Real x = lane.read_real(value, component);
    const bool lowers = opcode_ == Op::OpGroupNonUniformFMul ? std::fabs(x.value) < 1 : x.value < 0;
    include(parts_[x.value == 0 ? 2 : lowers ? 1 : 0], x);
  }
  void write(Values& lane, const Slot& result, uint32_t component) const {
    std::optional<Real> total;
    for (const std::optional<Real>& part : parts_)
      if (part)
        include(total, *part);
    lane.write_real(result, component, total ? *total : Real::of(*format_, identity()));
  }

private:
  double identity() const {
    return opcode_ == Op::OpGroupNonUniformFAdd   ? 0
           : opcode_ == Op::OpGroupNonUniformFMul ? 1
           : opcode_ == Op::OpGroupNonUniformFMin ? HUGE_VAL
                                                  : -HUGE_VAL;
  }
  void include(std::optional<Real>& total, const Real& x) const {
    if (!total)
      total = x;
    else if (opcode_ == Op::OpGroupNonUniformFAdd)
      total = *total + x;
    else if (opcode_ == Op::OpGroupNonUniformFMul)
      total = *total * x;
    else
      total = find_glsl_float_arithmetic(opcode_ == Op::OpGroupNonUniformFMin ? GLSLstd450NMin
                                                                              : GLSLstd450NMax)({*total, x});
  }

  Op opcode_;
  const FloatFormat* format_;
  std::array<std::optional<Real>, 3> parts_;
};

void fold_cluster(const auto& empty, GroupOperation operation, const Slot& result, Id value,
                  std::span<const Member> lanes) {
  for (uint32_t component = 0; component < result.type->count; ++component) {
    auto fold = empty;
    for (const Member& lane : lanes) {
      if (operation == GroupOperation::ExclusiveScan)
        fold.write(*lane.values, result, component);
      fold.add(*lane.values, value, component);
      if (operation == GroupOperation::InclusiveScan)
        fold.write(*lane.values, result, component);
    }
    if (operation == GroupOperation::Reduce)
      for (const Member& lane : lanes)
        fold.write(*lane.values, result, component);
  }
}

} // namespace

bool fold_together(Op opcode, GroupOperation operation, uint64_t cluster_size, const Slot& result, Id value,
                   const Tangle& tangle) {
  if (operation > GroupOperation::ExclusiveScan)
    return false;
  if (!std::has_single_bit(cluster_size) || cluster_size > tangle.subgroup_size) {
    for (const Member& lane : tangle.lanes)
      tangle.leave_undefined(lane, result);
    return true;
  }
  const IntegerRow* const row = std::ranges::find(integer_rows, opcode, &IntegerRow::opcode);
  const uint32_t width = result.type->width;
  for (auto start = tangle.lanes.begin(); start != tangle.lanes.end();) {
    const auto end = std::find_if(start, tangle.lanes.end(), [&](const Member& lane) {
      return lane.index / cluster_size != start->index / cluster_size;
    });
    if (row != std::end(integer_rows))
      fold_cluster(IntegerFold(*row, width), operation, result, value, {start, end});
    else
      fold_cluster(FloatFold(opcode, float_format(width, tangle.layout.relaxed)), operation, result, value,
                   {start, end});
    start = end;
  }
  return true;
}

} // namespace ravel::spirv::evaluator
