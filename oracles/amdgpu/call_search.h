#pragma once

#include "oracles/amdgpu/expectations.h"
#include "oracles/llvm/evaluator/outline.h"
#include "oracles/llvm/evaluator/watch.h"

#include <set>

namespace ravel::amdgpu {

/// Runs a user's kernel in the evaluator on the inputs that `search::Search` proposes, and keeps the calls that are
/// worth running the compiled code on. Its limits count work and not time, so it keeps the same ones on every run.
class CallSearch {
public:
  /// The arguments must outlive it, and the module must keep its parsed form.
  CallSearch(const oracles::Artifact& module, const llvm_ir::Outline& outline, const Calls& calls)
      : module_(module), outline_(outline), calls_(calls), slots_(calls.slots) {}

  struct Probe {
    /// Whether everything that some call stored can be compared, or else nothing was stored and no lanes raced.
    bool is_clean = false;
    /// The most instructions whose stores were compared in one call.
    size_t settled_writers = 0;
  };
  /// Tries a launch on the first few inputs, and keeps none.
  Probe probe(const ir::Launch& launch);
  /// Searches for calls with this launch. If some calls are kept already, it adds only those that do something new.
  void search(const ir::Launch& launch);
  /// Whether the kept calls have an effect, and run every block that a defined call could.
  bool is_complete() const { return is_complete(blocks, has_effects); }

  std::vector<Expectation> kept;
  /// The blocks that the kept calls run, whether those calls store anything, and whether any of their stores is
  /// compared.
  llvm_ir::Blocks blocks;
  bool has_writes = false;
  bool has_effects = false;
  /// How many calls could not be used. `doubt` is the reason for the first such call of the latest search that had one,
  /// except that it is not replaced once any call has been kept.
  uint32_t left_out = 0;
  std::optional<oracles::Outcome> doubt;
  /// The outcome of the first call that the evaluator could not run. If there is one, the kernel cannot pass.
  std::optional<oracles::Outcome> unevaluated;

private:
  struct Attempt {
    /// The error is the reason to leave the call out.
    oracles::OrOutcome<Expectation> expected;
    search::Observation seen;
    llvm_ir::Blocks blocks;
    bool raced = false;
    size_t writers = 0;
    size_t settled_writers = 0;
    /// The cost of the attempt, counted in instructions of the evaluator.
    uint64_t work = 0;
  };

  /// Runs the search's next input, and tells the search what happened.
  Attempt attempt(search::Search& inputs, const ir::Launch& launch);
  oracles::OrOutcome<llvm_ir::KernelResult> run(const Call& call, Owners& accesses);
  bool is_complete(const llvm_ir::Blocks& reached, bool effects) const;
  void keep(Attempt& attempt);

  const oracles::Artifact& module_;
  const llvm_ir::Outline& outline_;
  const Calls& calls_;
  /// The slots of `calls_`, with the layouts and sizes that earlier searches have learnt.
  std::vector<search::Slot> slots_;
  llvm_ir::Watch watch_;
  std::set<uint64_t> goals_;
  /// The number of instructions for each lane after which a call counts as endless.
  uint64_t lane_instructions_ = 0;
  uint32_t long_runs_ = 0;
  bool has_ended_ = false;
};

} // namespace ravel::amdgpu
