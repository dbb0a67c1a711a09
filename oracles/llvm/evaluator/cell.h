#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace ravel::llvm_ir {

/// How far a value can be relied on. A value's bits always hold a value that one legal execution gives it.
enum class Level : uint8_t {
  Defined,
  /// The value depends on what a `freeze` chose, and is neither `undef` nor poison whatever that choice was.
  Frozen,
  /// The value may depend on anything that the IR leaves open, such as an `undef`, a NaN's payload or an address, and
  /// another execution may make it poison. This overestimates, so it is never a reason to fail.
  Open,
  /// The value is exactly `undef`, and has at most been copied since.
  Undef,
  Poison,
};

/// A level and the place where it arose, in one word, so that the worse of two is the larger.
enum class Taint : uint32_t { None };
constexpr uint32_t place_bits = 29;

constexpr Taint make_taint(Level level, uint32_t place) {
  return level == Level::Defined ? Taint::None : Taint{(uint32_t{std::to_underlying(level)} << place_bits) | place};
}
constexpr Level level(Taint taint) { return static_cast<Level>(std::to_underlying(taint) >> place_bits); }
constexpr uint32_t birthplace(Taint taint) { return std::to_underlying(taint) & ((1U << place_bits) - 1); }
/// The taint of what is computed from a value: `undef & 0` is not `undef`.
constexpr Taint derived(Taint taint) {
  return level(taint) == Level::Undef ? make_taint(Level::Open, birthplace(taint)) : taint;
}
constexpr Taint derived(Taint a, Taint b) { return derived(std::max(a, b)); }
/// Like `derived`, for an operation that gives poison on some values, one of which a frozen operand may have in another
/// execution.
constexpr Taint risked(Taint taint) {
  return level(taint) == Level::Frozen ? make_taint(Level::Open, birthplace(taint)) : derived(taint);
}

enum class ObjectId : uint32_t { None };
/// Names a loan, which is what a pointer parameter with a promise carries: see `promises.h`.
enum class LoanId : uint32_t { None };

/// Up to 64 bits of a value, zero-extended. Wider integers, vectors and aggregates are runs of cells, and the cells of
/// one scalar share a taint.
struct Cell {
  uint64_t bits = 0;
  Taint taint = Taint::None;
  /// The object that a pointer is based on.
  ObjectId object = ObjectId::None;
  LoanId loan = LoanId::None;
};

constexpr uint32_t cells_for(uint32_t width) { return (width + 63) / 64; }
/// The low `width` bits, or all 64.
constexpr uint64_t low_mask(uint32_t width) { return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1; }

} // namespace ravel::llvm_ir
