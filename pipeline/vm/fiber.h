#pragma once

#include "ir/limits.h"
#include "pipeline/vm/executable.h"
#include "pipeline/vm/heap.h"

namespace ravel::vm {

/// The limits on a fiber's whole life. Its stack is at most `call_depth` frames, of at most four full banks each.
struct FiberLimits {
  /// The most instructions to run, which must be below 2 to the 63. A fiber that passes the limit stops by its next
  /// jump, call, return or yield.
  uint64_t steps = ir::max_steps;
  uint32_t call_depth = ir::max_call_depth;
  /// The most emits, yields and results, all counted together.
  uint64_t trace_entries = ir::max_trace_entries;
};

/// All states but the first are final, and leave the fiber with no frame and no reference.
enum class State : uint8_t {
  /// The fiber stands before its first instruction, or at a yield.
  Suspended,
  Finished,
  Destroyed,
  Trapped,
  OutOfSteps,
  OutOfStack,
  OutOfHeap,
  OutOfTrace,
};
std::string_view name(State state);

struct Event {
  State state = State::Suspended;
  /// What the fiber yielded, or its result.
  uint64_t value = 0;

  bool operator==(const Event&) const = default;
};

/// One lane's run of a module, on a stack of its own.
class Fiber {
public:
  /// Begins the fiber, suspended before its first instruction. The executable and the heap must outlive it.
  Fiber(const Executable& executable, Heap& heap, uint32_t lane, const FiberLimits& limits = {});
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() { destroy(); }

  /// Runs the fiber until it yields, at any depth of calls, or ends. What it emits is added to `trace`. Once it has
  /// ended, this runs nothing and gives the same event again.
  Event await(ir::Trace& trace);
  /// Ends a suspended fiber, releasing all that its frames hold. A fiber that has ended stays as it is.
  void destroy();

  /// The references that the fiber's registers hold, with those of the outermost frame first.
  std::vector<BoxId> references() const;
  /// How many references the code left for the VM to release, by overwriting them or by returning.
  uint64_t swept() const { return swept_; }
  uint64_t steps() const { return limits_.steps - static_cast<uint64_t>(steps_left_); }

private:
  using Slot = Executable::Slot;
  using Step = Executable::Step;
  using Routine = Executable::Routine;

  struct Frame {
    const Routine* routine;
    /// Where its registers start in `stack_`.
    size_t base;
    /// The call that made the frame, or null for the first frame.
    const Step* call;
  };

  Event run(ir::Trace& trace);
  uint64_t* push_frame(const Routine& routine, const Step* call);
  /// Returns how many references the frame still held.
  uint32_t pop_frame();
  uint64_t* registers() { return stack_.data() + frames_.back().base; }

  const Step* call(const Step& step, uint64_t selector);
  const Step* return_from(const Step& step);
  const Step* switch_target(const Step& step, uint64_t value) const;
  void select(uint64_t* frame, const Step& step);
  bool box(uint64_t* frame, const Step& step);
  uint64_t unbox(uint64_t* frame, Slot slot);
  bool count_trace_entry() { return ++trace_entries_ <= limits_.trace_entries; }

  /// Reads a register. If it holds a reference, the caller now owns one count of that.
  uint64_t read(uint64_t* frame, Slot slot);
  void write(uint64_t* frame, Slot slot, uint64_t bits);

  const Executable& executable_;
  Heap& heap_;
  FiberLimits limits_;
  ir::Dimensions lane_id_;
  ir::Dimensions group_id_;
  std::span<const uint32_t> row_;
  std::vector<uint32_t> array_;

  std::vector<uint64_t> stack_;
  std::vector<Frame> frames_;
  const Step* resume_;
  Event last_;
  int64_t steps_left_;
  uint64_t trace_entries_ = 0;
  uint64_t swept_ = 0;
};

} // namespace ravel::vm
