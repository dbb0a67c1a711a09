#include "oracles/spirv/evaluator/textures.h"

#include "support/hash.h"

#include <cmath>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;
using Optional = spv::ImageOperandsShift;

/// Instructions of one family give the same texel for the same operands.
enum class Family : uint8_t { Implicit, Explicit, Fetch, Gather, Level };

struct Lookup {
  Op opcode;
  Family family;
  /// Whether a reference depth or a component follows the coordinates.
  bool has_extra = false;
  bool projects = false;
};

constexpr Lookup lookups[] = {
    {Op::OpImageSampleImplicitLod, Family::Implicit},
    {Op::OpImageSampleExplicitLod, Family::Explicit},
    {Op::OpImageSampleDrefImplicitLod, Family::Implicit, true},
    {Op::OpImageSampleDrefExplicitLod, Family::Explicit, true},
    {Op::OpImageSampleProjImplicitLod, Family::Implicit, false, true},
    {Op::OpImageSampleProjExplicitLod, Family::Explicit, false, true},
    {Op::OpImageSampleProjDrefImplicitLod, Family::Implicit, true, true},
    {Op::OpImageSampleProjDrefExplicitLod, Family::Explicit, true, true},
    {Op::OpImageFetch, Family::Fetch},
    {Op::OpImageRead, Family::Fetch},
    {Op::OpImageGather, Family::Gather, true},
    {Op::OpImageDrefGather, Family::Gather, true},
    {Op::OpImageQueryLod, Family::Level},
};

/// The operands that a mask announces, in their order. An offset means the same whether or not it is a constant.
constexpr std::pair<Optional, Optional> optional_operands[] = {
    {Optional::Bias, Optional::Bias},
    {Optional::Lod, Optional::Lod},
    {Optional::Grad, Optional::Grad},
    {Optional::Grad, Optional::ConstOffset},
    {Optional::ConstOffset, Optional::Offset},
    {Optional::Offset, Optional::Offset},
    {Optional::ConstOffsets, Optional::ConstOffsets},
    {Optional::Sample, Optional::Sample},
    {Optional::MinLod, Optional::MinLod},
};
constexpr uint32_t coordinate_role = 32, extra_role = 33;

/// Turns a hash into a number from 0 up to 1.
double fraction(uint64_t hash) { return static_cast<double>(hash >> 11) * 0x1p-53; }

/// A weighted sum of the operands, to which one that is zero adds nothing, as if it had been left out.
struct Angle {
  double value = 0;
  double error = 0;
  Marks marks = Marks::None;

  void add(const Real& operand, uint32_t role, uint32_t component) {
    const double weight = 1 + (2 * fraction(hash_combine(role, component)));
    value += weight * operand.value;
    error += weight * operand.error;
    marks |= operand.marks;
  }
};

void add_optional(Angle& angle, std::span<const uint32_t> operands, const Layout& layout, const Values& values) {
  if (operands.empty())
    return;
  for (size_t next = 1; const auto& [announced, role] : optional_operands) {
    if (((operands[0] >> std::to_underlying(announced)) & 1) == 0)
      continue;
    const Id operand = operands[next++];
    const Type& type = *layout.slot(operand).type;
    // The four offsets of a gather are an array of constants.
    for (uint32_t n = 0; n < (type.width != 0 ? type.count : type.cells); ++n)
      angle.add(type.width != 0 ? values.read_real(operand, n)
                                : Real::of(float_format(64), static_cast<int32_t>(values.cells(operand)[n].bits)),
                std::to_underlying(role), n);
  }
}

} // namespace

bool look_up_texture(const Instruction& instruction, const Layout& layout, Values& values) {
  const Lookup* const lookup = std::ranges::find(lookups, instruction.opcode, &Lookup::opcode);
  if (lookup == std::end(lookups))
    return false;
  const auto operands = instruction.operands;
  const auto handle = values.cells(operands[0]);
  const uint32_t axes =
      std::min(layout.slot(operands[0]).type->image.coordinates, layout.slot(operands[1]).type->count);
  const auto projected = [&](const Real& x) { return lookup->projects ? x / values.read_real(operands[1], axes) : x; };
  Angle angle{.marks = handle[1].marks | handle[2].marks};
  for (uint32_t n = 0; n < axes; ++n)
    angle.add(projected(values.read_real(operands[1], n)), coordinate_role, n);
  if (lookup->has_extra)
    angle.add(projected(values.read_real(operands[2], 0)), extra_role, 0);
  add_optional(angle, operands.subspan(lookup->has_extra ? 3 : 2), layout, values);

  const Slot& result = layout.slot(instruction.result);
  const uint64_t texture =
      hash_combine(hash_combine(handle[1].bits, handle[2].bits), std::to_underlying(lookup->family));
  for (uint32_t n = 0; n < result.type->count; ++n) {
    const double wave = std::sin(angle.value + (7 * fraction(hash_combine(texture, n))));
    const double shade = std::isfinite(wave) ? (wave + 1) / 2 : 0;
    if (!result.type->is_float) {
      values.write(result, n, {static_cast<uint64_t>(shade * 8), angle.marks});
      continue;
    }
    const FloatFormat& format = float_format(result.type->width, layout.relaxed);
    values.write_real(result, n, Real::of(format, static_cast<float>(shade), angle.marks).within(angle.error / 2));
  }
  return true;
}

} // namespace ravel::spirv::evaluator
