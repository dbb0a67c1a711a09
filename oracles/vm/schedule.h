#pragma once

#include "oracles/outcome.h"
#include "oracles/vm/live_references.h"
#include "pipeline/vm/fiber.h"

#include <functional>

namespace ravel::vm {

constexpr const char* compile_stage = "bytecode";

/// What one lane's fiber must do.
struct Expectation {
  /// The steps that the fiber is given.
  uint64_t steps = 0;
  State end = State::Finished;
  /// The lane's trace, if the fiber finishes.
  ir::Trace trace;
  /// For compiled code: what its frames hold at each yield. Such code must also leave the VM nothing to sweep.
  std::optional<std::vector<Contents>> references;
};

struct Schedule {
  /// Picks which fiber runs next, and which are destroyed at which yield.
  uint64_t seed = 0;
  /// How many fibers live at once.
  uint32_t fibers = 16;
  std::function<void(std::string_view)> log;
};

/// Runs each lane to its end, interleaved with others on one empty heap, and with second fibers of some lanes that are
/// destroyed early.
///
/// After each await or destroy, every box's count must be the number of registers that hold it, and the heap must have
/// no box but those. No box can pass between fibers, so it is enough to look at the fiber that ran.
oracles::Outcome run_fibers(const Executable& executable, Heap& heap, std::span<const Expectation> lanes,
                            const Schedule& schedule);

} // namespace ravel::vm
