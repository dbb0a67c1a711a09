#pragma once

#include "ir/case.h"
#include "oracles/spirv/evaluator/binding.h"
#include "oracles/spirv/evaluator/cell.h"
#include "oracles/spirv/evaluator/schedule.h"
#include "pipeline/spirv/validator/module.h"

#include <expected>
#include <functional>
#include <map>

// An evaluator of compute, vertex and fragment shaders, written from the specification. It shares no semantics with the
// op table.
//
// An undefined value (OpUndef, a variable that was never written, an oversized shift) has junk for its bits, and a mark
// that follows it through ops and memory. So every evaluation is one that SPIR-V allows, and it also tells whether
// another choice of junk could have given another result. A second mark does the same for the freedom that Vulkan gives
// to floats. Which lanes meet, and in what order they run, is chosen by a schedule, and an evaluation tells which of
// those choices it depended on.

namespace ravel::spirv {

struct Compared {
  /// Tells one comparison or case from another.
  uint64_t place = 0;
  uint64_t left = 0;
  uint64_t right = 0;
  uint32_t width = 32;
  bool is_float = false;
};

struct Dispatch {
  ir::Dimensions group_count{1, 1, 1};
  std::map<Binding, std::vector<uint32_t>> buffers;
  /// What any other buffer of the module, and its push constants, hold at first.
  std::vector<uint32_t> other_buffers;
  /// How many instructions one lane may run.
  uint64_t step_budget = 0;
  /// The bits of every undefined word.
  uint32_t junk = 0;
  /// Whether a data race stops the dispatch, and the order of atomics is watched.
  bool finds_races = false;
  Schedule schedule;
  /// Optional. Called as a lane enters a block.
  std::function<void(uint32_t lane, Id label)> on_block;
  /// Optional. Called with the operands of each comparison of two scalars, and of each case of a switch.
  std::function<void(const Compared&)> on_comparison;
  /// Optional. Called with the first word of each scalar that a lane reads from a buffer.
  std::function<void(Binding, uint64_t word)> on_read;
  /// How many instructions all lanes together may run.
  uint64_t total_budget = UINT64_MAX;
};

/// Something that happened to one lane.
struct Incident {
  enum class Reason : uint8_t {
    /// The evaluator lacks an instruction or a type.
    Unsupported,
    Steps,
    /// OpUnreachable, or an access out of bounds.
    Fault,
    /// A workgroup barrier where SPIR-V does not guarantee uniform control flow.
    DivergentBarrier,
    /// Two lanes use one word, at least one writes it, and nothing orders them.
    Race,
    /// An undefined value steered a branch or an access, or was stored in a buffer.
    UndefinedUse,
    /// A value that depends on how floats are implemented steered a branch or an access.
    InexactUse,
  };
  Reason reason = Reason::Unsupported;
  /// The message holds no figures from the module, apart from an opcode.
  std::string message;
  uint32_t lane = 0;
  /// The label of the block in which it happened.
  Id block = 0;
};

/// The parts of its schedule that an evaluation may have depended on.
struct Freedoms {
  /// The module has a subgroup instruction or built-in, so the size of subgroups, and which lanes are in each, may
  /// show.
  bool subgroups = false;
  /// A subgroup instruction ran where the module does not say which lanes meet.
  bool meeting = false;
  /// A lane used the result of an atomic that commutes with those of the group's other lanes.
  bool order_is_seen = false;
  /// Atomics that nothing orders did not commute, or a lane used a result that another group could have changed.
  bool order_decides = false;
};

struct Evaluation {
  std::map<Binding, std::vector<Cell>> buffers;
  /// What ended the dispatch early.
  std::optional<Incident> stop;
  /// The first use of an undefined value. It does not stop the dispatch.
  std::optional<Incident> undefined_use;
  /// The first use of an inexact value. After it, another implementation may have done anything else, to any word.
  std::optional<Incident> inexact_use;
  /// Whether any inexact value was an address, be it the first use or a later one.
  bool has_inexact_address = false;
  Freedoms freedoms;
  /// The steps of all lanes together.
  uint64_t steps = 0;
  /// For each of the module's buffers, the number of words up to the last that a lane has used.
  std::map<Binding, uint64_t> words_used;
  /// The buffer and the word at which a lane went past its end, if that is what stopped the dispatch.
  std::optional<std::pair<Binding, uint64_t>> overrun;
  /// The number of words that the dispatch has changed, and that another implementation must match.
  uint64_t words_changed = 0;
};

/// Runs the first compute entry point of a valid module, or else its first vertex or fragment shader.
Evaluation evaluate(const Module& module, const Dispatch& dispatch);

/// Whether a module has a subgroup instruction or an atomic, at which its lanes wait for each other.
bool runs_in_step(const Module& module);
/// Whether a module has a subgroup instruction, an atomic, workgroup memory or a coherent buffer, so that its lanes may
/// mean to share memory.
bool lanes_interact(const Module& module);

} // namespace ravel::spirv
