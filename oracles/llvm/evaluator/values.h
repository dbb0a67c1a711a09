#pragma once

#include "oracles/llvm/evaluator/machine.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class AttributeSet;
class Constant;
class Type;
} // namespace llvm

namespace ravel::llvm_ir {

/// One scalar of a value: an integer, a float or a pointer.
struct Leaf {
  llvm::Type* type = nullptr;
  uint32_t width = 0;
  /// The scalar's first cell within the value, and its place in memory.
  uint32_t cell = 0;
  uint32_t bit_offset = 0;

  uint32_t bytes() const { return (width + 7) / 8; }
};

/// How a type lies in cells and in memory.
struct Shape {
  llvm::SmallVector<Leaf, 1> leaves;
  uint32_t cells = 0;

  /// This is false for a vector of elements that share bytes.
  bool addressable() const {
    return std::ranges::all_of(leaves, [](const Leaf& leaf) { return leaf.bit_offset % 8 == 0; });
  }
};

/// The shape of a type. It is absent for a type that the evaluator lacks, or one of more than a few thousand cells.
std::optional<Shape> shape_of(llvm::Type* root, const llvm::DataLayout& layout);
/// Appends a constant's cells. `undef` and poison in it are born at `place`. Returns false if it cannot be evaluated.
bool append_constant(Machine& machine, const llvm::Constant& constant, uint32_t place, std::vector<Cell>& cells);
/// Fills an object from a global's initializer. Returns false if that cannot be evaluated.
bool initialize(Machine& machine, Object& object, const llvm::Constant& constant, uint32_t place);

llvm::APInt read_integer(const Cell* cells, uint32_t width);
void write_integer(Cell* cells, const llvm::APInt& value, Taint taint = Taint::None);
/// These move one scalar between its cells and an object. The bytes must be in range.
void load_scalar(const Object& object, size_t offset, uint32_t width, Cell* cells);
void store_scalar(Machine& machine, Object& object, size_t offset, uint32_t width, const Cell* cells, uint32_t place);

/// The bytes that a pointer's attributes say can be read through it, unless it is null.
uint64_t promised_bytes(const llvm::AttributeSet& attributes, const llvm::DataLayout& layout);
bool is_dereferenceable(Machine& machine, Cell pointer, uint64_t bytes);
/// How aligned a pointer's object is in every run that this one is compared with.
uint64_t certain_alignment(Machine& machine, Cell pointer);

/// Whether a value is the same in every lane because it is a kernel's argument or a constant.
bool is_uniform_by_origin(const llvm::Value& value);

/// A small number more often than not, so that made-up values end loops and meet comparisons.
uint64_t plausible_bits(uint64_t hash);
/// Gives a scalar the value of a signed number. A float gets half of that number.
void write_plausible(Cell* cells, const Leaf& leaf, uint64_t number);

} // namespace ravel::llvm_ir
