#include "oracles/spirv/evaluator/lane.h"
#include "oracles/spirv/evaluator/textures.h"

#include <algorithm>
#include <bit>
#include <cmath>

// A storage image is as long on each axis as its memory has room for, and keeps each channel in a word, unconverted.

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;

/// The made-up size, levels and samples of every texture.
constexpr uint32_t texture_side = 64, texture_levels = 4, texture_samples = 4;

uint32_t side_of(std::span<const Cell> memory, const Type& image) {
  const size_t texels = memory.size() / texel_words;
  return static_cast<uint32_t>(std::pow(static_cast<double>(texels) + 0.5, 1.0 / image.image.coordinates));
}

} // namespace

bool Lane::use_image(const Instruction& instruction) {
  const auto operands = instruction.operands;
  const Slot& result = layout_.slot(instruction.result);
  switch (instruction.opcode) {
  case Op::OpSampledImage:
  case Op::OpImage:
    std::ranges::copy(cells(operands[0]), values_.cells(result).begin());
    // A tool may split one descriptor into an image and a sampler with the same binding.
    values_.cells(result)[2] =
        instruction.opcode == Op::OpImage || cells(operands[1])[2].bits == cells(operands[0])[1].bits
            ? Cell()
            : cells(operands[1])[2];
    return true;
  case Op::OpImageQuerySize:
  case Op::OpImageQuerySizeLod:
    query_size(result, operands[0], operands.size() > 1 ? std::optional(operands[1]) : std::nullopt);
    return true;
  case Op::OpImageQueryLevels:
  case Op::OpImageQuerySamples:
    values_.write(result, 0, {instruction.opcode == Op::OpImageQueryLevels ? texture_levels : texture_samples});
    return true;
  case Op::OpImageRead:
    return layout_.slot(operands[0]).type->image.is_storage ? use_texel(instruction)
                                                            : look_up_texture(instruction, layout_, values_);
  case Op::OpImageWrite:
  case Op::OpImageTexelPointer:
    return use_texel(instruction);
  default:
    return look_up_texture(instruction, layout_, values_);
  }
}

void Lane::query_size(const Slot& result, Id image, std::optional<Id> level) {
  const uint32_t region = cells(image)[0].bits;
  const Scalar halvings = level ? values_.read(*level) : Scalar();
  Scalar side{texture_side >> (halvings.bits % texture_levels), from_bits(halvings.marks)};
  if (halvings.bits >= texture_levels)
    side = {machine_.dispatch.junk, side.marks | Marks::Undefined};
  if (region >= first_buffer && region - first_buffer < machine_.buffers.size())
    side = {side_of(machine_.buffers[region - first_buffer], *layout_.slot(image).type)};
  for (uint32_t n = 0; n < result.type->count; ++n)
    values_.write(result, n, side);
}

std::optional<uint32_t> Lane::texel_at(std::span<const Cell> handle, const Type& image, Id coordinates) {
  if (handle[0].bits < first_buffer || handle[0].bits - first_buffer >= machine_.buffers.size())
    return std::nullopt;
  const uint32_t side = side_of(machine_.buffers[handle[0].bits - first_buffer], image);
  uint32_t texel = 0;
  bool is_within = true;
  for (uint32_t n = std::min(image.image.coordinates, layout_.slot(coordinates).type->count); n-- > 0;) {
    const Scalar coordinate = values_.read(coordinates, n);
    if (coordinate.marks != Marks::None)
      use_as_address(coordinate.marks);
    is_within &= coordinate.bits < side;
    texel = (texel * side) + static_cast<uint32_t>(coordinate.bits);
  }
  return is_within ? std::optional(4 * texel_words * texel) : std::nullopt;
}

/// Outside the image a write is dropped, and a read gives zeros, as on a device with robust access to images.
bool Lane::use_texel(const Instruction& instruction) {
  const auto operands = instruction.operands;
  const bool is_pointer = instruction.opcode == Op::OpImageTexelPointer;
  const Type& image = is_pointer ? *layout_.slot(operands[0]).type->element : *layout_.slot(operands[0]).type;
  const Slot& value = layout_.slot(instruction.opcode == Op::OpImageWrite ? operands[2] : instruction.result);
  if (image.image.is_multisampled || (!is_pointer && value.type->width != 32))
    return false;
  std::array<Cell, handle_cells> handle{};
  if (is_pointer)
    load(operands[0], handle);
  else
    std::ranges::copy(cells(operands[0]), handle.begin());
  const uint32_t region = handle[0].bits;
  const std::optional<uint32_t> texel = texel_at(handle, image, operands[1]);
  const auto channels = values_.cells(value);
  if (is_pointer) {
    std::ranges::copy(std::array{Cell{texel ? region : out_of_bounds}, Cell{texel.value_or(0)}, Cell()},
                      channels.begin());
    return true;
  }
  const Type& scalar = *image.element;
  for (uint32_t n = 0; n < channels.size(); ++n) {
    const bool is_stored = texel && n < image.image.channels;
    if (instruction.opcode == Op::OpImageRead) {
      const uint32_t one = scalar.is_float ? std::bit_cast<uint32_t>(1.0F) : 1;
      channels[n] = {n == 3 && image.image.channels < 4 ? one : 0};
      if (is_stored)
        std::ranges::copy(words_of_scalar(region, scalar, *texel + (4 * n), {}), &channels[n]);
    } else if (is_stored && !is_discarded_) {
      if (is_undefined(channels[n].marks))
        depend_on(Marks::Undefined, "is stored in an image");
      store_scalar(region, scalar, *texel + (4 * n), &channels[n]);
    }
  }
  return true;
}

} // namespace ravel::spirv::evaluator
