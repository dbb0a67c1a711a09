#include "oracles/spirv/evaluator/values.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;
/// The scalars of a vector, or those of a matrix column by column.
using Vector = std::vector<Real>;
using In = const std::array<Vector, 3>&;

/// The product of two matrices, where `a` has `inner` columns and `b` as many rows.
Vector product(const Vector& a, const Vector& b, size_t inner) {
  const size_t rows = a.size() / inner;
  Vector result;
  for (size_t column = 0; column < b.size() / inner; ++column)
    for (size_t row = 0; row < rows; ++row) {
      Real sum = a[row] * b[column * inner];
      for (size_t n = 1; n < inner; ++n)
        sum = sum + (a[(n * rows) + row] * b[(column * inner) + n]);
      result.push_back(sum);
    }
  return result;
}

Real dot(const Vector& a, const Vector& b) { return product(a, b, a.size()).front(); }
Vector scaled(const Vector& a, const Real& factor) { return product(a, {factor}, 1); }
Real length(const Vector& a) { return square_root(dot(a, a)); }

Vector difference(Vector a, const Vector& b) {
  for (size_t n = 0; n < a.size(); ++n)
    a[n] = a[n] - b[n];
  return a;
}

Vector divided(Vector a, const Real& divisor) {
  for (Real& x : a)
    x = x / divisor;
  return a;
}

Vector cross(In x) {
  const auto term = [&](size_t i, size_t j) { return (x[0][i] * x[1][j]) - (x[1][i] * x[0][j]); };
  return {term(1, 2), term(2, 0), term(0, 1)};
}

Vector face_forward(In x) {
  const Real side = dot(x[2], x[1]);
  const Real sign = side.exact(side.value < 0 ? 1 : -1);
  return scaled(x[0], has_one_order(side, side.constant(0)) ? sign.settled() : sign);
}

Vector reflect(In x) {
  const Real along = dot(x[1], x[0]);
  return difference(x[0], scaled(x[1], along.constant(2) * along));
}

Vector refract(In x) {
  const Real along = dot(x[1], x[0]);
  const Real one = along.constant(1);
  const Real ratio = x[2][0].converted(*along.format);
  const Real square = one - (ratio * ratio * (one - (along * along)));
  if (square.value < 0)
    return scaled(x[0], has_one_order(square, square.constant(0)) ? square.exact(0).settled() : square.exact(0));
  return difference(scaled(x[0], ratio), scaled(x[1], (ratio * along) + square_root(square)));
}

size_t order_of(const Vector& square) { return static_cast<size_t>(std::lround(std::sqrt(square.size()))); }

Real determinant(const Vector& matrix);

Real cofactor(const Vector& matrix, size_t column, size_t row) {
  const size_t order = order_of(matrix);
  Vector rest;
  for (size_t n = 0; n < matrix.size(); ++n)
    if (n / order != column && n % order != row)
      rest.push_back(matrix[n]);
  return (column + row) % 2 == 0 ? determinant(rest) : -determinant(rest);
}

Real determinant(const Vector& matrix) {
  if (matrix.size() == 1)
    return matrix[0];
  Real sum = matrix[0].constant(0);
  for (size_t row = 0; row < order_of(matrix); ++row)
    sum = sum + (matrix[row] * cofactor(matrix, 0, row));
  return sum;
}

Vector inverse(In x) {
  const size_t order = order_of(x[0]);
  Vector adjugate;
  for (size_t n = 0; n < x[0].size(); ++n)
    adjugate.push_back(cofactor(x[0], n % order, n / order));
  return divided(std::move(adjugate), determinant(x[0]));
}

constexpr std::pair<GLSLstd450, Vector (*)(In)> rows[] = {
    {GLSLstd450Length, [](In x) { return Vector{length(x[0])}; }},
    {GLSLstd450Distance, [](In x) { return Vector{length(difference(x[0], x[1]))}; }},
    {GLSLstd450Normalize, [](In x) { return divided(x[0], length(x[0])); }},
    {GLSLstd450Cross, cross},
    {GLSLstd450FaceForward, face_forward},
    {GLSLstd450Reflect, reflect},
    {GLSLstd450Refract, refract},
    {GLSLstd450Determinant, [](In x) { return Vector{determinant(x[0])}; }},
    {GLSLstd450MatrixInverse, inverse},
};

} // namespace

std::vector<Real> Values::read_reals(Id value) const {
  Vector reals(layout_.slot(value).type->scalars());
  for (uint32_t n = 0; n < reals.size(); ++n)
    reals[n] = read_real(value, n);
  return reals;
}

void Values::write_reals(const Slot& slot, std::span<const Real> reals) {
  for (uint32_t n = 0; n < reals.size(); ++n)
    write_real(slot, n, reals[n]);
}

bool Values::compute_product(const Instruction& instruction) {
  const auto operands = instruction.operands;
  const Slot& result = layout_.slot(instruction.result);
  switch (instruction.opcode) {
  case Op::OpDot:
  case Op::OpVectorTimesMatrix:
  case Op::OpMatrixTimesVector:
  case Op::OpMatrixTimesMatrix:
  case Op::OpOuterProduct: {
    const size_t inner = instruction.opcode == Op::OpOuterProduct ? 1 : layout_.slot(operands[0]).type->count;
    write_reals(result, product(read_reals(operands[0]), read_reals(operands[1]), inner));
    return true;
  }
  case Op::OpTranspose:
    for (uint32_t column = 0; column < result.type->count; ++column)
      for (uint32_t row = 0; row < result.type->element->count; ++row)
        std::ranges::copy(cells(layout_.slot(operands[0]).part(row).part(column)),
                          cells(result.part(column).part(row)).begin());
    return true;
  default:
    return false;
  }
}

bool Values::compute_geometry(uint32_t instruction, const Slot& result, std::span<const Id> operands) {
  const auto* const row = std::ranges::find_if(rows, [&](const auto& known) { return known.first == instruction; });
  if (row == std::end(rows))
    return false;
  std::array<Vector, 3> vectors;
  for (size_t n = 0; n < operands.size(); ++n)
    vectors.at(n) = read_reals(operands[n]);
  write_reals(result, row->second(vectors));
  return true;
}

} // namespace ravel::spirv::evaluator
