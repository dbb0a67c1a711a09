#include "oracles/spirv/evaluator/layout.h"

#include <algorithm>
#include <utility>

namespace ravel::spirv::evaluator {
namespace {

using spv::Decoration;
using spv::Op;
using Kind = Type::Kind;

/// Loads and stores recurse on types, so this bounds the stack.
constexpr uint32_t max_depth = 256;

/// The result stays above `max_cells` if it is too large.
uint32_t saturated(uint64_t cells) { return static_cast<uint32_t>(std::min(cells, max_cells + 1)); }

uint32_t channels_of(spv::ImageFormat format) {
  using enum spv::ImageFormat;
  constexpr spv::ImageFormat one[] = {R32f, R16f, R16, R8, R16Snorm, R8Snorm, R32i, R16i, R8i, R32ui, R16ui, R8ui};
  constexpr spv::ImageFormat two[] = {Rg32f, Rg16f, Rg16, Rg8,    Rg16Snorm, Rg8Snorm,
                                      Rg32i, Rg16i, Rg8i, Rg32ui, Rg16ui,    Rg8ui};
  if (std::ranges::count(one, format) != 0)
    return 1;
  return std::ranges::count(two, format) != 0 ? 2 : format == R11fG11fB10f ? 3 : 4;
}

} // namespace

/// The type of a vector, a matrix or an array.
Type Layout::array_type(const Instruction& instruction) const {
  const auto operands = instruction.operands;
  const Type& element = *slot(operands[0]).type;
  Type type{.kind = Kind::Array, .depth = element.depth + 1, .element = &element};
  if (instruction.opcode == Op::OpTypeVector || instruction.opcode == Op::OpTypeMatrix) {
    type.kind = instruction.opcode == Op::OpTypeVector ? Kind::Vector : Kind::Matrix;
    type.is_float = element.is_float;
    type.width = element.width;
    type.count = operands[1];
    type.step = element.width > 32 ? 2 : 1;
  } else {
    type.count = instruction.opcode == Op::OpTypeArray ? lane_cells[slot(operands[1]).offset].bits : 0;
    type.array_stride = decoration(instruction.result, Decoration::ArrayStride).value_or(4 * element.cells);
  }
  type.is_of_buffers = decoration(operands[0], Decoration::Block) || decoration(operands[0], Decoration::BufferBlock);
  if (type.count == 0 && (type.is_of_buffers || element.kind == Kind::Other))
    type.count = usual_descriptors;
  type.cells = saturated(uint64_t{type.count} * element.cells);
  return type;
}

Type Layout::struct_type(const Instruction& instruction) const {
  Type type{.kind = Kind::Struct};
  for (uint32_t n = 0; n < instruction.operands.size(); ++n) {
    const Type* member = slot(instruction.operands[n]).type;
    Place place{decoration(instruction.result, Decoration::Offset, n).value_or(4 * type.cells)};
    const Type* inner = member;
    while (inner->kind == Kind::Array)
      inner = inner->element;
    if (inner->kind == Kind::Matrix) {
      place.matrix_stride =
          decoration(instruction.result, Decoration::MatrixStride, n).value_or(4 * inner->element->cells);
      place.row_major = decoration(instruction.result, Decoration::RowMajor, n).has_value();
    }
    type.members.push_back({member, type.cells, place});
    type.cells = saturated(uint64_t{type.cells} + member->cells);
    type.depth = std::max(type.depth, member->depth + 1);
  }
  return type;
}

/// The type of an image, a sampler, or both together.
Result<Type> Layout::handle_type(const Instruction& instruction) const {
  const auto operands = instruction.operands;
  if (instruction.opcode == Op::OpTypeSampler)
    return Type{.cells = handle_cells};
  const Type* const inner = slot(operands[0]).type;
  if (instruction.opcode == Op::OpTypeSampledImage)
    return *inner;
  if (inner->width != 32)
    return error("the evaluator lacks images whose texels are not of 32-bit scalars");
  const spv::Dim dimension{operands[1]};
  const uint32_t axes = dimension == spv::Dim::Dim1D || dimension == spv::Dim::Buffer ? 1
                        : dimension == spv::Dim::Dim3D || dimension == spv::Dim::Cube ? 3
                                                                                      : 2;
  const bool is_storage = operands[5] == 2 && dimension != spv::Dim::SubpassData;
  // The faces of a storage cube are layers already.
  const bool adds_layer = operands[3] != 0 && !(is_storage && dimension == spv::Dim::Cube);
  return Type{
      .cells = handle_cells,
      .element = inner,
      .image = {axes + (adds_layer ? 1 : 0), channels_of(spv::ImageFormat{operands[6]}), is_storage, operands[4] != 0}};
}

Result<> Layout::add_type(const Instruction& instruction) {
  const auto operands = instruction.operands;
  const Op opcode = instruction.opcode;
  // An opcode newer than Ravel's headers shows no result, so the type that it declares is missing.
  const size_t first_part = opcode == Op::OpTypePointer ? 1 : 0;
  const bool is_array = opcode == Op::OpTypeVector || opcode == Op::OpTypeMatrix || opcode == Op::OpTypeArray ||
                        opcode == Op::OpTypeRuntimeArray;
  const bool is_image = opcode == Op::OpTypeImage || opcode == Op::OpTypeSampledImage;
  const size_t parts = opcode == Op::OpTypeStruct ? operands.size() : is_array || is_image ? 1 : first_part;
  for (const Id part : operands.subspan(first_part, parts))
    if (slot(part).type == nullptr)
      return error("the evaluator lacks a type");

  Type type;
  if (opcode == Op::OpTypePointer) {
    type = {.cells = pointer_cells, .element = slot(operands[1]).type};
  } else if (is_array) {
    type = array_type(instruction);
  } else if (opcode == Op::OpTypeStruct) {
    type = struct_type(instruction);
  } else if (is_image || opcode == Op::OpTypeSampler) {
    RAVEL_LET(handle, handle_type(instruction));
    type = std::move(handle);
  } else if (opcode != Op::OpTypeVoid && opcode != Op::OpTypeFunction) {
    const uint32_t width = opcode == Op::OpTypeBool ? 1 : operands[0];
    type = {.kind = Kind::Scalar,
            .is_float = opcode == Op::OpTypeFloat,
            .width = width,
            .cells = width > 32 ? 2U : 1U,
            .count = 1};
    // A second operand names an encoding other than IEEE 754's.
    if (type.is_float && (operands.size() > 1 || (width != 16 && width != 32 && width != 64)))
      return error("the evaluator lacks floats other than those of IEEE 754");
  }
  if (type.width != 0 && type.count > max_components)
    return error("the evaluator lacks long vectors");
  if (type.cells > max_cells || type.width > 64 || type.depth > max_depth)
    return too_large();
  slots_[instruction.result].type = &types_.emplace_back(std::move(type));
  return {};
}

} // namespace ravel::spirv::evaluator
