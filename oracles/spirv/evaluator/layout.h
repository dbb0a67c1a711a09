#pragma once

#include "oracles/spirv/evaluator/evaluate.h"
#include "oracles/spirv/evaluator/type.h"

#include <deque>

namespace ravel::spirv::evaluator {

/// Where a lane keeps a value. SPIR-V has no recursion, so each id needs only one place.
struct Slot {
  const Type* type = nullptr;
  uint32_t offset = 0;

  uint32_t cells() const { return type->cells; }
  Slot part(uint32_t position) const {
    const Type::Member member = type->part(position);
    return {member.type, offset + member.offset};
  }
  Slot part(std::span<const uint32_t> positions) const {
    Slot inner = *this;
    for (const uint32_t position : positions)
      inner = inner.part(position);
    return inner;
  }
};

/// A pointer holds its region, its offset there, and its `Place::matrix_stride` shifted left over `Place::row_major`.
/// The offset counts bytes in a buffer, and cells elsewhere.
constexpr uint32_t pointer_cells = 3;

/// What a pointer's first cell holds. Buffer n is region `first_buffer + n`.
constexpr uint32_t out_of_bounds = 0, lane_region = 1, group_region = 2, first_buffer = 3;

/// In one type, one lane or one group.
constexpr uint64_t max_cells = uint64_t{1} << 23;

/// In a vector, and the columns in a matrix.
constexpr uint32_t max_components = 4;

inline std::unexpected<Error> too_large() { return error("the module needs more memory than the evaluator has"); }

/// Push constants count as a buffer with this binding.
constexpr Binding push_constants{UINT32_MAX, 0};

inline bool is_atomic(spv::Op opcode) { return opcode >= spv::Op::OpAtomicLoad && opcode <= spv::Op::OpAtomicXor; }

/// A module, prepared for running. layout_types.cpp reads its types, layout_sharing.cpp how its lanes interact, and
/// layout.cpp the rest.
class Layout {
public:
  /// The error says what the evaluator lacks.
  static Result<Layout> make(const Module& module, uint32_t junk);
  Layout(Layout&&) noexcept = default;

  const Slot& slot(Id id) const { return slots_.at(id); }
  /// The block that has this label, or the first block of this function.
  const Block* block(Id id) const { return blocks_.at(id); }
  const Function& function(Id id) const { return *functions_.at(id); }
  /// Only if `lanes_wait`. A literal with the same number counts as a use.
  bool is_used(Id id) const { return used_[id]; }

  Id entry_point = 0;
  ir::Dimensions group_size{1, 1, 1};
  /// Whether there is a subgroup instruction, barrier or built-in.
  bool uses_subgroups = false;
  /// Whether there is a subgroup instruction or barrier, or an atomic.
  bool runs_in_step = false;
  /// Whether there is one of those, or a workgroup barrier.
  bool lanes_wait = false;
  /// The execution modes MaximallyReconvergesKHR and SubgroupUniformControlFlowKHR.
  bool reconverges_maximally = false;
  bool subgroups_reconverge = false;
  /// Whether anything is decorated with RelaxedPrecision.
  bool relaxed = false;
  /// A lane's cells as it starts: constants, pointers to variables, and its own variables.
  std::vector<Cell> lane_cells;
  /// The offset among them of room for any one vector.
  uint32_t spare_cells = 0;
  std::vector<Cell> group_cells;
  std::vector<Binding> buffers;
  /// For each of those, the type of the first variable that is bound to it.
  std::vector<const Type*> buffer_types;
  /// Each built-in input, and its offset among the lane's cells.
  std::vector<std::pair<spv::BuiltIn, uint32_t>> builtins;
  /// The import of GLSL.std.450, and those of sets that mean nothing.
  Id glsl_set = 0;
  std::vector<Id> ignored_sets;

private:
  Layout(const Module& module, uint32_t junk);
  Result<> add_global(const Instruction& instruction);
  Result<> add_type(const Instruction& instruction);
  Type array_type(const Instruction& instruction) const;
  Type struct_type(const Instruction& instruction) const;
  Result<> add_constant(const Instruction& instruction);
  Result<> add_variable(const Instruction& instruction);
  Result<> add_value(const Instruction& instruction);
  Result<uint32_t> allocate(std::vector<Cell>& region, uint32_t cells) const;
  Result<> find_entry_point(const Module& module);
  void note_sharing(const Instruction& instruction);
  void finish_sharing(const Module& module);
  std::optional<uint32_t> decoration(Id id, spv::Decoration which, uint32_t member = UINT32_MAX) const;

  uint32_t junk_;
  /// A deque, since types and slots point into it.
  std::deque<Type> types_;
  /// A type's own slot holds that type.
  std::vector<Slot> slots_;
  std::vector<const Block*> blocks_;
  std::vector<bool> used_;
  std::map<Id, const Function*> functions_;
  std::map<std::tuple<Id, spv::Decoration, uint32_t>, uint32_t> decorations_;
};

} // namespace ravel::spirv::evaluator
