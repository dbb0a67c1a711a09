#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace ravel::spirv::evaluator {

/// Where something lies in a buffer.
struct Place {
  uint64_t byte = 0;
  /// These come from the innermost struct member, and hold for the matrices in it and for their columns.
  uint32_t matrix_stride = 0;
  bool row_major = false;
};

/// A value is its scalars in order, with no padding, so that phis, composites and variables are all copies. A scalar of
/// up to 32 bits has one cell and a wider one two. Only buffers follow the layout that a module declares.
struct Type {
  enum class Kind : uint8_t { Other, Scalar, Vector, Matrix, Array, Struct };
  struct Member {
    const Type* type;
    /// The member's offset, in cells.
    uint32_t offset;
    /// Its place in a buffer, relative to the start of the struct.
    Place place{};
  };

  /// What a lane needs to know of an image.
  struct Image {
    /// The number of coordinates that a sampling instruction gives, the layer included.
    uint32_t coordinates = 0;
    uint32_t channels = 4;
    bool is_storage = false;
    bool is_multisampled = false;
  };

  Kind kind = Kind::Other;
  /// This and the width describe a scalar, or the scalars of a vector or a matrix.
  bool is_float = false;
  /// The width in bits. It is 1 for a Boolean, and 0 for a type that is not a scalar, a vector or a matrix.
  uint32_t width = 0;
  uint32_t cells = 0;
  /// The number of elements of a vector, a matrix or an array. It is 1 for a scalar, and 0 for a runtime array.
  uint32_t count = 0;
  /// The cells from one scalar to the next. It is 0 for a scalar, which therefore stands for every component.
  uint32_t step = 0;
  /// The bytes from one element of an array to the next in a buffer.
  uint32_t array_stride = 0;
  /// How deeply composites are nested in this type.
  uint32_t depth = 0;
  /// The type of a composite's elements, or what a pointer points to, or the scalar of an image's texels.
  const Type* element = nullptr;
  std::vector<Member> members;
  /// Whether it is an array of blocks, each of which is a buffer of its own.
  bool is_of_buffers = false;
  /// For an image, with or without its sampler.
  Image image;

  uint32_t scalars() const { return width > 32 ? cells / 2 : cells; }
  uint32_t scalar_bytes() const { return std::max(width / 8, 1U); }

  /// A part of a composite. Its position must be within the bounds.
  Member part(uint32_t position) const {
    return kind == Kind::Struct ? members[position] : Member{element, position * element->cells};
  }

  /// Where that part lies, if the composite lies at `whole`.
  Place place_of(uint32_t position, Place whole) const {
    if (kind == Kind::Struct) {
      Place place = members[position].place;
      place.byte += whole.byte;
      return place;
    }
    const bool by_matrix_stride = (kind == Kind::Matrix) != whole.row_major;
    const uint32_t stride = kind == Kind::Array ? array_stride
                            : by_matrix_stride  ? whole.matrix_stride
                                                : scalar_bytes();
    whole.byte += uint64_t{position} * stride;
    return whole;
  }
};

/// Calls `visit(scalar_type, cell, byte)` for each scalar of a value that lies at `place` in a buffer, and whose cells
/// start at `first_cell`.
void for_each_scalar(const Type& type, Place place, uint32_t first_cell, const auto& visit) {
  if (type.kind == Type::Kind::Scalar)
    return visit(type, first_cell, place.byte);
  if (type.kind == Type::Kind::Array && type.element->cells == 0)
    return;
  const size_t parts = type.kind == Type::Kind::Struct ? type.members.size() : type.count;
  for (uint32_t n = 0; n < parts; ++n) {
    const Type::Member part = type.part(n);
    for_each_scalar(*part.type, type.place_of(n, place), first_cell + part.offset, visit);
  }
}

} // namespace ravel::spirv::evaluator
