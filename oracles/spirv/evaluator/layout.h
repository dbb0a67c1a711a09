#pragma once

#include "oracles/spirv/evaluator/evaluate.h"
#include "oracles/spirv/evaluator/interface.h"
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

/// A pointer holds its region, its offset there, and its `Place::matrix_stride` shifted left by one, with
/// `Place::row_major` as the low bit. The offset counts bytes in a buffer, and cells elsewhere.
constexpr uint32_t pointer_cells = 3;

/// What a pointer's first cell holds. Buffer n is region `first_buffer + n`.
constexpr uint32_t out_of_bounds = 0, lane_region = 1, group_region = 2, first_buffer = 3;

/// The most cells in one type, one lane or one group.
constexpr uint64_t max_cells = uint64_t{1} << 23;

/// The most components in a vector, and the most columns in a matrix.
constexpr uint32_t max_components = 4;

inline std::unexpected<Error> too_large() { return error("the module needs more memory than the evaluator has"); }

/// An image or a sampler holds the region of its texels if they can be written, a hash of the image's binding, and a
/// hash of the sampler's if that is a different binding.
constexpr uint32_t handle_cells = 3;
constexpr uint32_t texel_words = 4;

/// The length of an array of descriptors if the module does not give one, and the greatest length that it may give.
constexpr uint32_t usual_descriptors = 4, max_descriptors = 256;

inline bool is_atomic(spv::Op opcode) { return opcode >= spv::Op::OpAtomicLoad && opcode <= spv::Op::OpAtomicXor; }

/// A module, prepared for running. layout_types.cpp reads its types, layout_sharing.cpp how its lanes interact,
/// layout_resources.cpp its descriptors, inputs and outputs, and layout.cpp the rest.
class Layout {
public:
  struct Buffer {
    Binding binding;
    Resource::Use use;
    /// The type of the first variable that is bound to the buffer. It is null for a vertex's or a fragment's inputs and
    /// outputs.
    const Type* type;
  };
  /// One scalar of an input or an output variable.
  struct Port {
    /// A position among the buffers, and one among a lane's words there.
    uint32_t buffer;
    uint32_t word;
    /// The scalar's position among the lane's cells.
    uint32_t cell;
    const Type* scalar;
  };

  /// The error says what the evaluator lacks.
  static Result<Layout> make(const Module& module, uint32_t junk);
  Layout(Layout&&) noexcept = default;

  const Slot& slot(Id id) const { return slots_.at(id); }
  /// The block that has this label, or the first block of this function.
  const Block* block(Id id) const { return blocks_.at(id); }
  const Function& function(Id id) const { return *functions_.at(id); }
  /// Whether some instruction uses the id. This is known only if `lanes_wait` is set. A literal with the same number
  /// counts as a use.
  bool is_used(Id id) const { return used_[id]; }

  Id entry_point = 0;
  std::string entry_name;
  spv::ExecutionModel model = spv::ExecutionModel::GLCompute;
  ir::Dimensions group_size{1, 1, 1};
  /// Whether there is a subgroup instruction, barrier or built-in.
  bool uses_subgroups = false;
  /// Whether there is a subgroup instruction or barrier, or an atomic.
  bool runs_in_step = false;
  /// Whether `runs_in_step` is set, or there is a workgroup barrier.
  bool lanes_wait = false;
  /// The execution modes MaximallyReconvergesKHR and SubgroupUniformControlFlowKHR.
  bool reconverges_maximally = false;
  bool subgroups_reconverge = false;
  /// Whether anything is decorated with RelaxedPrecision.
  bool relaxed = false;
  /// A lane's cells as it starts: constants, pointers to variables, and its own variables.
  std::vector<Cell> lane_cells;
  /// The offset, among the lane's cells, of spare room for any one vector.
  uint32_t spare_cells = 0;
  std::vector<Cell> group_cells;
  uint64_t shared_bytes = 0;
  std::vector<Buffer> buffers;
  std::vector<Binding> images;
  std::vector<Port> input_ports;
  std::vector<Port> output_ports;
  /// For a fragment shader, the position of `discards` among the buffers.
  uint32_t discards_buffer = 0;
  /// Each built-in input, and its offset among the lane's cells.
  std::vector<std::pair<spv::BuiltIn, uint32_t>> builtins;
  /// The import of GLSL.std.450, and those of instruction sets that have no effect.
  Id glsl_set = 0;
  std::vector<Id> ignored_sets;

private:
  Layout(const Module& module, uint32_t junk);
  Result<> add_global(const Instruction& instruction);
  Result<> add_type(const Instruction& instruction);
  Type array_type(const Instruction& instruction) const;
  Type struct_type(const Instruction& instruction) const;
  Result<Type> handle_type(const Instruction& instruction) const;
  Result<> add_constant(const Instruction& instruction);
  Result<> add_variable(const Instruction& instruction);
  Result<> add_value(const Instruction& instruction);
  Result<uint32_t> allocate(std::vector<Cell>& region, uint32_t cells) const;
  Result<> choose_entry_point(const Module& module);
  Result<> find_group_size(const Module& module);
  Binding binding_of(Id variable) const;
  /// Adds a buffer, and returns its position.
  uint32_t add_buffer(const Buffer& buffer);
  /// Adds the buffers of a variable, and returns the region of the first.
  Result<uint32_t> add_buffers(Id variable, spv::StorageClass storage);
  /// Fills in the handles of a variable that lies at `offset` among the lane's cells.
  Result<> add_handles(Id variable, uint32_t offset);
  /// Adds the ports of an input or an output variable that lies at `offset` among the lane's cells.
  Result<> add_ports(Id variable, uint32_t offset, bool is_output);
  /// `next` counts words from those of location 0, and moves on past the value.
  void add_ports(const Type& type, uint32_t offset, Binding where, uint32_t& next);
  void note_sharing(const Instruction& instruction);
  void finish_sharing(const Module& module);
  std::optional<uint32_t> decoration(Id id, spv::Decoration which, uint32_t member = UINT32_MAX) const;

  const Module* module_;
  uint32_t junk_;
  /// The variables that the entry point lists.
  std::span<const Id> listed_;
  /// This is a deque because types and slots point into it.
  std::deque<Type> types_;
  /// A type's own slot holds that type.
  std::vector<Slot> slots_;
  std::vector<const Block*> blocks_;
  std::vector<bool> used_;
  std::map<Id, const Function*> functions_;
  std::map<std::tuple<Id, spv::Decoration, uint32_t>, uint32_t> decorations_;
};

} // namespace ravel::spirv::evaluator
