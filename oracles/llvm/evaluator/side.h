#pragma once

#include "oracles/llvm/evaluator/trial.h"

#include <llvm/IR/Function.h>

namespace ravel::llvm_ir {

/// One function in one module, with a machine that starts each trial afresh.
struct Side {
  Side(const llvm::Function& subject, Rules rules)
      : function(subject), machine(*subject.getParent(), rules), initial(machine.memory) {}

  void run(const Trials& trials, const Trial& trial, uint64_t budget) {
    machine.restart(initial);
    result = machine.run(function, trials.load(trial, machine), budget);
  }
  /// A call that never returns ends a run just as a return does.
  bool ended() const { return result || result.error().reason == Stop::Reason::NoReturn; }
  /// Buffers are allocated one after another, starting with the one for the results of declared functions.
  ObjectId buffer_at(size_t position) const { return id_at<ObjectId>(index(machine.outside_buffer.object) + position); }

  const llvm::Function& function;
  Machine machine;
  Memory initial;
  std::expected<std::vector<Cell>, Stop> result;
};

/// Judges the run of `after` by that of `before`, which has ended. `buffers` are the names of the trial's buffers.
oracles::Outcome judge(Side& before, Side& after, std::span<const std::string> buffers);

/// Judges the start of a run that does not end, by its events. `before` has run far longer than `after`, with no
/// undefined behaviour, and `after` long enough to have had `least_events`.
oracles::Outcome judge_endless(Side& before, Side& after, size_t least_events);

} // namespace ravel::llvm_ir
