#include "oracles/llvm/evaluator/progress.h"

#include "support/hash.h"

#include <llvm/IR/Instruction.h>

namespace ravel::llvm_ir {

void find_progress(const PausedLane& lane, Progress& progress) {
  progress = {std::move(progress.time)};
  progress.time.clear();
  for (size_t depth = 0; depth < lane.frames.size(); ++depth) {
    const Frame& frame = lane.frames[depth];
    const Code& code = *frame.code;
    const bool innermost = depth + 1 == lane.frames.size();
    const Step* step = innermost ? lane.step : lane.frames[depth + 1].call;
    const llvm::BasicBlock* block = step->source->getParent();
    progress.time.push_back(code.number);
    for (const uint32_t cycle : code.nesting->cycles_of(block)) {
      progress.time.push_back(uint64_t{code.nesting->cycle_rank(cycle)} << 32);
      progress.time.push_back(lane.cells[frame.start + code.first_counter + cycle].bits);
      progress.in_cycle = true;
      progress.in_irreducible_cycle |= code.nesting->is_irreducible(cycle);
    }
    const auto position = static_cast<uint64_t>(step - code.steps.data());
    const uint64_t rank = code.nesting->rank(block);
    progress.time.push_back((rank << 32) | position);
    progress.site = hash_combine(hash_combine(progress.site, code.number), innermost ? rank : position);
  }
}

void align_iterations(PausedLane& lane, const PausedLane& other) {
  for (const Frame& frame : lane.frames) {
    const size_t first = frame.start + frame.code->first_counter;
    std::copy_n(&other.cells[first], frame.code->nesting->cycle_count(), &lane.cells[first]);
  }
}

} // namespace ravel::llvm_ir
