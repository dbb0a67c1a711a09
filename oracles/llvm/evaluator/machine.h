// The evaluator runs LLVM IR by the LangRef, one lane at a time, from steps into which it decodes each function once.
// A lane can pause where it needs others, and `group.h` then runs a group's lanes in step.
//
// Why its failures are real: every value has concrete bits, so a run is one legal execution of the module. It stops
// only at what the LangRef calls undefined behaviour, and only when that is certain. Where the IR leaves a choice open
// it takes one, and marks all that follows from it as `Open`. A reference run, whose behaviour others must match,
// stops when such a value steers it; any other run goes on, and can be repeated with other choices.
//
// Why a pass is not blamed for a wrong original: a run of an original also stops where it may break a promise that
// passes rely on (`promises.h`), and any run stops at what the evaluator has not been told about (`audit.h`).
//
// What it does not promise: it tries a few choices, not all; it judges a pass's output by what that computes, and not
// by the promises about memory and calls that the pass adds; and a lane is never interrupted between two pauses.
#pragma once

#include "ir/case.h"
#include "oracles/llvm/evaluator/forks.h"
#include "oracles/llvm/evaluator/memory.h"
#include "oracles/llvm/evaluator/nesting.h"
#include "oracles/outcome.h"

#include <functional>
#include <memory>
#include <unordered_map>

namespace llvm {
class CallBase;
class DataLayout;
class Function;
class Instruction;
class Module;
class Value;
} // namespace llvm

namespace ravel::llvm_ir {

class Machine;
class Promises;
class Sharing;
class Watch;
struct Leaf;
struct ScalarOp;
/// A cell's position in a frame.
using Slot = uint32_t;

struct Step {
  /// Returns the next step, or null to stop.
  const Step* (*run)(Machine&, const Step&, Cell* frame) = nullptr;
  Slot result = 0;
  std::array<Slot, 3> in{};
  /// The bits in the first operand and in the result, unless the step says otherwise.
  uint32_t width = 0;
  uint32_t result_width = 0;
  uint64_t immediate = 0;
  std::vector<uint64_t> list;
  const ScalarOp* op = nullptr;
  /// The instruction, and the number by which a taint names it as its birthplace.
  const llvm::Instruction* source = nullptr;
  uint32_t place = 0;

  const Step* next() const { return this + 1; }
};

/// A decoded function. Its frame holds the parameters, then other values, then the constants.
struct Code {
  std::vector<Step> steps;
  uint32_t value_cells = 0;
  std::vector<Cell> constants;

  // The members below are used only if lanes run in step.

  /// The function's position in its module.
  uint32_t number = 0;
  std::optional<Nesting> nesting;
  /// Cycle n counts its iterations in the cell at `first_counter + n`, and the cell after those stays zero.
  Slot first_counter = 0;
};

/// A call in progress.
struct Frame {
  const Code* code = nullptr;
  /// The call's step. It is null in the function that the lane started with.
  const Step* call = nullptr;
  /// Where the frame's cells start, among the lane's.
  size_t start = 0;
  size_t end = 0;
  uint32_t memory_mark = 0;
};

/// All that belongs to a lane which is not running.
struct PausedLane {
  /// The lane's number in the launch.
  uint32_t lane = 0;
  /// The step that it waits at or goes on with. This is null once the lane has finished.
  const Step* step = nullptr;
  uint64_t budget = 0;
  std::vector<Frame> frames;
  std::vector<Cell> cells;
  Stack stack;

  Cell* frame() { return &cells[frames.back().start]; }
};

/// The bits that `undef` and frozen poison get.
enum class Choice : uint8_t { Zeros, Ones, Mixed };
constexpr Choice all_choices[] = {Choice::Zeros, Choice::Ones, Choice::Mixed};

/// What a call to a declared function does.
enum class Outside : uint8_t {
  /// The call cannot be evaluated.
  Unknown,
  /// It is an event, as a volatile access is. It writes no memory, and its result is made up from the seed.
  Events,
  /// Like `Events`, except for the C library's functions, which passes know and may replace.
  EventsExceptLibrary,
};

struct Rules {
  /// Whether to stop rather than be steered by an open value.
  bool reference = false;
  /// Whether the module is what the compiler was given, and so must keep its promises. It must be a reference too.
  bool original = false;
  Choice choice = Choice::Zeros;
  Outside outside = Outside::Unknown;
  /// Whether even an argument's address is open, because the run is compared with another kind of machine's.
  bool open_addresses = false;
  /// Whether lanes pause at wave operations and barriers. If not, wave operations cannot be run, and barriers are
  /// events.
  bool in_step = false;
  /// Whether internal globals are compared too, since no pass may change what the module as a whole does with them.
  bool compares_internals = false;
};

struct Event {
  std::string name;
  std::vector<Cell> values;
};

/// Why a run ended early.
struct Stop {
  enum class Reason : uint8_t { Poison, Fault, Endless, Open, Unsupported, NoReturn };
  Reason reason = Reason::Fault;
  std::string message;
  const llvm::Instruction* instruction = nullptr;
  Taint taint = Taint::None;
};

/// What a lane can ask about its launch.
struct LaneState {
  ir::Launch launch;
  uint32_t lane = 0;
  /// AMDGPU's constant segments, once `describe_launch` has made them.
  Cell kernel_arguments;
  Cell implicit_arguments;
  Cell dispatch_packet;
  /// The kernel's row in the table of LDS addresses, once LDS has been lowered.
  Cell lds_kernel_id;
  /// Whether `ds.bpermute` is known to reach from one half of a wave of 64 into the other.
  bool permutes_span_wave = false;
};

class Machine {
public:
  /// The module must be valid, and outlive the machine unchanged.
  Machine(const llvm::Module& module, Rules given);
  ~Machine();

  /// Puts back a copy of the memory as it was before any run.
  void restart(const Memory& initial);
  /// Runs a function to its end, and returns its result. `budget` counts edges and calls.
  std::expected<std::vector<Cell>, Stop> run(const llvm::Function& function, std::span<const Cell> arguments,
                                             uint64_t budget);
  /// A lane that is about to run a function.
  PausedLane start(uint32_t number, const llvm::Function& function, std::span<const Cell> arguments, uint64_t budget);
  /// Runs a lane until it pauses or finishes.
  std::optional<Stop> resume(PausedLane& paused);
  uint64_t budget_left() const { return budget_; }
  /// The outcome of a stop: a failure if the program is at fault, and otherwise `undecided`.
  oracles::Outcome outcome(const Stop& stop) const;
  /// Describes a taint, as in "poison born at `%x = add nsw i32 %a, 1` in %entry of @f".
  std::string describe(Taint taint) const;

  const Rules rules;
  const llvm::DataLayout& layout;
  Memory memory;
  LaneState lane;
  /// This is null unless the module is an original.
  std::unique_ptr<Promises> promises;
  /// If set before the first run, it is told of every access and fence.
  Sharing* sharing = nullptr;
  /// If set before the first run, it records what each run does.
  Watch* watch = nullptr;
  /// If set, a reference run goes on at a branch on a frozen value, and takes the way that this chooses.
  std::optional<Forks> forks;
  std::vector<Event> events;
  /// These make up the results of declared functions: a seed, and the buffer that a pointer among the results points
  /// to.
  uint64_t seed = 0;
  Cell outside_buffer;
  /// If there are any, each scalar of a declared function's result is one of these, and the seed only says which.
  std::vector<int32_t> answers;
  /// Set when an open value has steered a run.
  bool steered = false;
  /// If set, it is told of each access to memory outside the stack.
  std::function<void(ObjectId, uint32_t offset, uint32_t size, bool writes, bool atomic)> on_access;
  /// If set, it is told of each scalar that is made up for a declared function's result.
  std::function<void(std::string_view call, const Cell*, const Leaf&)> on_outside_result;

  // The members below are for decoding.

  uint32_t new_place(const llvm::Value& value);
  Cell address_of(const llvm::GlobalValue& global) const { return globals_.at(&global); }
  /// What the audit has objected to, for the steps that stop there.
  std::vector<std::string> objections;
  /// The bits for the next choice that the IR leaves open.
  uint64_t choose();

  // The members below are for steps. Those that return a step give the next one, or null if the run has stopped.

  const Step* stop(const Step& step, Stop::Reason reason, std::string message, Taint taint = Taint::None);
  const Step* pause(const Step& step) {
    paused_at_ = &step;
    return nullptr;
  }
  /// Whether a value may decide what happens next. If not, the run has stopped.
  bool may_steer(const Step& step, Taint taint, std::string_view use) {
    return taint == Taint::None || may_steer_tainted(step, taint, use);
  }
  /// Whether the original keeps its promises. If not, the run has stopped.
  bool keeps(const Step& step, std::optional<std::string_view> breach);
  const Step* spend(const Step& step, const Step* next) {
    return budget_-- != 0 ? next : stop(step, Stop::Reason::Endless, "the program does not end");
  }
  /// Enters a callee. `step.list` holds the slots of the arguments' cells.
  const Step* enter(const Step& step, const llvm::Function& callee);
  const Step* leave(std::span<const Cell> result);
  /// The call that is running. It is null in the function that the run started with.
  const llvm::CallBase* call_site() const;
  /// The part of a value that a run of another module can be expected to match. An address is left open, unless it is
  /// in the buffer of an argument.
  Cell comparable(Cell cell, uint32_t place);
  std::vector<Cell> scratch;

private:
  void exchange(PausedLane& paused);
  bool may_steer_tainted(const Step& step, Taint taint, std::string_view use);
  void release_stack(uint32_t mark);
  const Step* push_frame(const Step* call, const llvm::Function& function);

  std::unordered_map<const llvm::GlobalValue*, Cell> globals_;
  std::unordered_map<const llvm::Function*, Code> code_;
  std::vector<const llvm::Value*> places_;
  std::vector<Cell> cells_;
  std::vector<Frame> frames_;
  Cell* frame_ = nullptr;
  uint64_t budget_ = 0;
  uint64_t choices_made_ = 0;
  std::optional<Stop> stop_;
  const Step* paused_at_ = nullptr;
};

/// A value as an operand names it, such as `%x` or `@f`.
std::string operand_name(const llvm::Value& value);

} // namespace ravel::llvm_ir
