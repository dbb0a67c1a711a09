#pragma once

#include "oracles/spirv/evaluator/convergence.h"
#include "oracles/spirv/evaluator/layout.h"
#include "oracles/spirv/evaluator/races.h"
#include "oracles/spirv/evaluator/values.h"

namespace ravel::spirv::evaluator {

/// The kinds of memory that a barrier may order.
constexpr size_t group_memory = 0, buffer_memory = 1;

/// What the lanes of a dispatch share.
struct Machine {
  const Layout& layout;
  const Dispatch& dispatch;
  Evaluation& evaluation;
  std::vector<Cell> group_cells;
  /// The cells of each buffer, in the order of the layout's buffers.
  std::vector<std::span<Cell>> buffers;
  /// The accesses to each kind of memory.
  std::array<Accesses, 2> accesses;
  /// For each buffer, as in `Evaluation::words_used`.
  std::vector<uint64_t> words_used;
};

/// One invocation. lane.cpp has its control flow, lane_memory.cpp its pointers, loads and stores,
/// lane_sharing.cpp its atomics and fences, lane_images.cpp its images, and lane_ports.cpp its inputs and outputs.
class Lane {
public:
  Lane(Machine& machine, const ir::Launch& launch, uint32_t number, const Seat& seat);
  /// A lane can only be moved, since a copy would go on working in the cells of its original.
  Lane(Lane&&) = default;

  /// Runs until it must wait for other lanes, to the end, or until the evaluation has a stop.
  void run();
  bool finished() const { return next_ == nullptr; }
  /// Whether it waits at a subgroup instruction, a subgroup barrier or an atomic.
  bool waits_in_step() const { return waits_in_step_; }
  /// The instruction at which it waits.
  const Instruction& awaited() const { return next_[-1]; }
  /// Whether both lanes have finished, or wait at one instruction and have one path.
  bool is_with(const Lane& other) const;
  void stop(Incident::Reason reason, std::string_view message);

  uint32_t number() const { return number_; }
  const Seat& seat() const { return seat_; }
  const Block& block() const { return *block_; }
  const Convergence& convergence() const { return convergence_; }
  uint64_t steps() const { return steps_; }
  Values& values() { return values_; }
  /// The lanes to which a fence has released all its accesses to one kind of memory.
  Reach fenced(size_t memory) const { return fenced_.at(memory); }

private:
  void run_to_wait();

  struct Frame {
    const Block* block;
    const Instruction* call;
  };

  void enter(Id label);
  void branch(Id label);
  Id switch_target(const Instruction& instruction);
  void call(const Instruction& instruction);
  void leave(const Instruction& instruction);

  void read_inputs();
  /// Ends the lane, and leaves its outputs or the fact that it was discarded.
  void finish();
  std::span<Cell> words_of_port(uint32_t buffer, uint32_t word, uint32_t count);

  void compute(const Instruction& instruction);
  void report_comparison(const Instruction& instruction);
  void extended(const Instruction& instruction);

  void access_chain(const Instruction& instruction);
  void array_length(const Instruction& instruction);
  void load(Id pointer, std::span<Cell> value);
  void store(Id pointer, std::span<const Cell> value);
  /// The cells of a pointer that is about to be used.
  std::span<const Cell> follow(Id pointer);
  /// The words that an access reaches. The result is empty if the evaluation has stopped. For a store, `stored` is what
  /// it will leave in each word's bytes.
  std::span<Cell> words_at(uint32_t region, uint64_t first, size_t count, const Access& access,
                           std::span<const Cell> stored = {});
  /// The words of a buffer that hold a scalar.
  std::span<Cell> words_of_scalar(uint32_t region, const Type& scalar, uint64_t byte, Access access,
                                  std::span<const Cell> stored = {});
  void store_scalar(uint32_t region, const Type& scalar, uint64_t byte, const Cell* value);

  /// Runs an instruction on images. Returns false if the instruction is not of that kind, or the evaluator lacks it.
  bool use_image(const Instruction& instruction);
  void query_size(const Slot& result, Id image, std::optional<Id> level);
  /// The byte at which a storage image has a texel, if the coordinates are within the image.
  std::optional<uint32_t> texel_at(std::span<const Cell> handle, const Type& image, Id coordinates);
  bool use_texel(const Instruction& instruction);

  void atomic(const Instruction& instruction);
  void fence(Id scope, Id semantics);
  /// Looks for races on words that lanes share.
  void watch(size_t memory, std::span<const Cell> words, const Access& access, std::span<const Cell> stored);

  std::span<Cell> cells(Id value) const { return values_.cells(value); }
  /// The bits of a value on which the lane's course depends.
  uint64_t steer(Id value);
  /// Notes that the run depends on a value with these marks, of which there is at least one.
  void depend_on(Marks marks, std::string_view how);
  void use_as_address(Marks marks);
  void lacks(const Instruction& instruction);

  Machine& machine_;
  const Layout& layout_;
  uint32_t number_;
  Seat seat_;
  std::vector<Cell> cells_;
  Values values_;
  const Block* block_ = nullptr;
  const Instruction* next_ = nullptr;
  std::vector<Frame> frames_;
  uint64_t steps_ = 0;
  bool waits_in_step_ = false;
  /// Whether the fragment has been discarded. It may run on, but then has no effects.
  bool is_discarded_ = false;
  Convergence convergence_;
  std::array<Reach, 2> fenced_{Reach::Device, Reach::Device};
  /// Holds values while they are moved, as for phis and copies of memory.
  std::vector<Cell> in_transit_;
};

} // namespace ravel::spirv::evaluator
