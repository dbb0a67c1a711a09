#pragma once

#include "oracles/spirv/evaluator/evaluate.h"

#include <deque>

namespace ravel::spirv::evaluator {

/// A value lies in cells just as it does in memory, so loads, stores, phis and composites are all copies. A scalar of
/// up to 32 bits has one cell and a wider one two. A pointer has two: its region, and its offset there.
struct Type {
  uint32_t cells = 0;
  /// The bits of a scalar, or of a vector's components. 1 for a Boolean, and 0 for any other type.
  uint32_t width = 0;
  /// The elements of a vector or an array; 1 for a scalar, and 0 for a runtime array.
  uint32_t count = 0;
  uint32_t stride = 0;
  /// Or what a pointer points to.
  const Type* element = nullptr;
  struct Member {
    const Type* type;
    uint32_t offset;
  };
  std::vector<Member> members;
  /// Whether its cells are just its bytes in a buffer: no padding, and no scalar narrower than a word.
  bool dense = true;
};

/// Where a lane keeps a value. SPIR-V has no recursion, so each id needs only one place.
struct Slot {
  const Type* type = nullptr;
  uint32_t offset = 0;

  uint32_t cells() const { return type->cells; }
};

/// What a pointer's first cell holds. Buffer n is region `first_buffer + n`.
constexpr uint32_t out_of_bounds = 0, lane_region = 1, group_region = 2, first_buffer = 3;

/// Push constants count as a buffer with this binding.
constexpr Binding push_constants{UINT32_MAX, 0};

/// A module, prepared for running.
class Layout {
public:
  /// The error says what the evaluator lacks.
  static Result<Layout> make(const Module& module, uint32_t junk);
  Layout(Layout&&) noexcept = default;

  const Slot& slot(Id id) const { return slots_.at(id); }
  /// The block that has this label, or the first block of this function.
  const Block* block(Id id) const { return blocks_.at(id); }
  const Function& function(Id id) const { return *functions_.at(id); }

  Id entry_point = 0;
  ir::Dimensions group_size{1, 1, 1};
  bool has_barriers = false;
  /// A lane's cells as it starts: constants, pointers to variables, and its own variables.
  std::vector<Cell> lane_cells;
  std::vector<Cell> group_cells;
  std::vector<Binding> buffers;
  /// Each built-in input, and its offset among the lane's cells.
  std::vector<std::pair<spv::BuiltIn, uint32_t>> builtins;
  /// The import of GLSL.std.450, and those of sets that mean nothing.
  Id glsl_set = 0;
  std::vector<Id> ignored_sets;

private:
  Layout(const Module& module, uint32_t junk);
  Result<> add_global(const Instruction& instruction);
  Result<> add_type(const Instruction& instruction);
  Result<> add_constant(const Instruction& instruction);
  Result<> add_variable(const Instruction& instruction);
  Result<> add_value(const Instruction& instruction);
  Result<uint32_t> allocate(std::vector<Cell>& region, uint32_t cells) const;
  Result<> find_entry_point(const Module& module);
  std::optional<uint32_t> decoration(Id id, spv::Decoration which, uint32_t member = UINT32_MAX) const;

  uint32_t junk_;
  /// A deque, since types and slots point into it.
  std::deque<Type> types_;
  /// A type's own slot holds that type.
  std::vector<Slot> slots_;
  std::vector<const Block*> blocks_;
  std::map<Id, const Function*> functions_;
  std::map<std::tuple<Id, spv::Decoration, uint32_t>, uint32_t> decorations_;
};

} // namespace ravel::spirv::evaluator
