#include "oracles/spirv/evaluator/progress.h"

#include "pipeline/spirv/validator/skeleton.h"

#include <algorithm>

namespace ravel::spirv::evaluator {

ProgressMeter::ProgressMeter(const Module& module) : ranks_(module.bound()), predecessors_(module.bound()) {
  for (const Function& function : module.functions()) {
    const auto skeleton = Skeleton::of(module, function);
    if (!skeleton)
      continue;
    for (uint32_t rank = 0; const BlockId block : ir::reverse_postorder(skeleton->branches)) {
      ranks_[skeleton->labels[block]] = rank++;
      for (const BlockId target : skeleton->branches.successors(block))
        predecessors_[skeleton->labels[target]].push_back(skeleton->labels[block]);
    }
  }
}

uint64_t ProgressMeter::place(const Block& block, const Instruction& instruction) const {
  return (uint64_t{ranks_[block.label]} << 32) | static_cast<uint64_t>(&instruction - block.instructions.data());
}

const std::set<Id>& ProgressMeter::cycle_of(Id header) {
  const auto [entry, is_new] = cycles_.try_emplace(header, std::set{header});
  std::vector<Id> work;
  if (is_new)
    work.push_back(header);
  while (!work.empty()) {
    const Id label = work.back();
    work.pop_back();
    for (const Id source : predecessors_[label])
      if (ranks_[source] > ranks_[header] && entry->second.insert(source).second)
        work.push_back(source);
  }
  return entry->second;
}

void ProgressMeter::measure(const Convergence& lane, const Block& block, const Instruction& instruction,
                            bool ends_loops_early, Progress& progress) {
  progress.assign(1, place(block, instruction));
  Id in_this_function = block.label;
  const auto levels = lane.levels();
  for (size_t n = levels.size(); n-- > 0;) {
    const Convergence::Level& level = levels[n];
    if (level.is_call())
      in_this_function = level.block->label;
    else if (level.is_loop() && (!ends_loops_early || cycle_of(level.block->label).contains(in_this_function)))
      progress.push_back(level.iteration);
    else
      continue;
    progress.push_back(place(*level.block, *level.opener));
  }
  std::ranges::reverse(progress);
}

} // namespace ravel::spirv::evaluator
