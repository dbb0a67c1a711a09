// Runs a group's lanes in step. Each runs alone until it pauses at a wave operation or a barrier.
//
// Which lanes meet: once all of a wave's lanes have paused, those with the least time (`progress.h`) run their
// operation together. Times only grow, so no other lane can still come there, and that is LLVM's maximal convergence.
// A barrier waits for the whole group.
//
// What it does not promise: a lane that spins until another has written never ends, and the lanes' accesses between two
// pauses are tried in two orders at most.
#pragma once

#include "oracles/llvm/evaluator/holds.h"
#include "oracles/llvm/evaluator/machine.h"

namespace llvm {
class GlobalVariable;
}

namespace ravel::llvm_ir {

/// Whether a module has a wave operation, a barrier or LDS. If not, each lane can run to its end alone.
bool lanes_interact(const llvm::Module& module);

/// How converged lanes meet where the IR does not settle it: if they are not the whole wave, or in an irreducible
/// cycle.
enum class Meet : uint8_t { Together, Alone, EvenAndOdd };

struct Schedule {
  Meet meet = Meet::Together;
  /// Whether later waves, and later lanes in a wave, run first.
  bool backwards = false;
  /// If set, it says which wave operations wait for the whole wave: see `holds.h`.
  Holds* holds = nullptr;
};

struct GroupEnd {
  /// Whether `Schedule::meet` decided how some lanes met.
  bool met_openly = false;
  /// What each lane has left of its budget.
  std::vector<uint64_t> budgets;
};

/// Whether a variable is LDS whose size the launch sets, and is used.
bool is_dynamic_lds(const llvm::GlobalVariable& variable);

/// Gives the next group LDS of its own.
void forget_group_memory(Machine& machine, const llvm::Module& module);

/// Runs one group's lanes, which `Machine::start` has made in order. An outcome names the lane that stopped.
oracles::OrOutcome<GroupEnd> run_group(Machine& machine, std::vector<PausedLane> lanes, const Schedule& schedule);

} // namespace ravel::llvm_ir
