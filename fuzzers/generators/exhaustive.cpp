// The graphs are listed by orderly generation. A breadth-first search numbers a graph's blocks, and its only freedom is
// which of two newly seen successors comes first. So it is enough to list the graphs that are numbered by such a
// search, and to keep each that no other order of those pairs would make smaller.
#include "fuzzers/generators/exhaustive.h"

#include "fuzzers/generators/skeleton.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

constexpr uint32_t max_blocks = ExhaustiveGraphs::max_blocks;

/// A block's successors. No edge leads to block 0, so 0 stands for none.
struct Successors {
  uint8_t low = 0;
  uint8_t high = 0;

  auto operator<=>(const Successors&) const = default;
};
using Numbering = std::array<Successors, max_blocks>;

/// Whether the search gives a smaller list when each bit of `swaps` picks the order of one pair of new blocks.
bool renumbers_smaller(const Numbering& graph, uint32_t blocks, uint32_t swaps) {
  std::array<uint8_t, max_blocks> number{};
  std::array<uint8_t, max_blocks> queue{};
  uint8_t seen = 1;
  const auto is_new = [&](uint8_t block) { return block != 0 && number[block] == 0; };
  for (uint32_t position = 0; position < blocks; ++position) {
    auto [first, second] = graph[queue[position]];
    if (first != second && is_new(first) && is_new(second)) {
      if ((swaps & 1) != 0)
        std::swap(first, second);
      swaps >>= 1;
    }
    for (uint8_t block : {first, second})
      if (is_new(block)) {
        queue[seen] = block;
        number[block] = seen++;
      }
    const Successors renumbered{std::min(number[first], number[second]), std::max(number[first], number[second])};
    if (renumbered != graph[position])
      return renumbered < graph[position];
  }
  return false;
}

class Enumeration {
public:
  Enumeration(uint32_t blocks, std::vector<uint64_t>& codes) : blocks_(blocks), codes_(codes) {}

  /// Tries all successors for `block` and those after it, when the blocks before it lead to `seen` in all.
  void extend(uint32_t block, uint32_t seen, bool has_pair) {
    if (block == seen) {
      if (seen == blocks_ && (!has_pair || is_smallest()))
        codes_.push_back(code());
      return;
    }
    const auto with = [&](uint32_t low, uint32_t high) {
      graph_[block] = {static_cast<uint8_t>(low), static_cast<uint8_t>(high)};
      extend(block + 1, std::max(seen, high + 1), has_pair || high > seen);
    };
    for (uint32_t high = 0; high <= std::min(seen, blocks_ - 1); ++high)
      for (uint32_t low = 0; low <= high; ++low)
        with(low, high);
    if (seen + 2 <= blocks_)
      with(seen, seen + 1);
  }

private:
  bool is_smallest() const {
    for (uint32_t swaps = 1; swaps < 1U << ((blocks_ - 1) / 2); ++swaps)
      if (renumbers_smaller(graph_, blocks_, swaps))
        return false;
    return true;
  }

  /// The graph as one word, with four bits for each successor, from block 0 up.
  uint64_t code() const {
    uint64_t code = 0;
    for (uint32_t block = blocks_; block-- > 0;)
      code = code << 8 | uint64_t{graph_[block].high} << 4 | graph_[block].low;
    return code;
  }

  uint32_t blocks_;
  std::vector<uint64_t>& codes_;
  Numbering graph_{};
};

} // namespace

ExhaustiveGraphs::ExhaustiveGraphs(uint32_t blocks) {
  RAVEL_ASSERT(blocks >= 1 && blocks <= max_blocks);
  for (uint32_t size = 1; size <= blocks; ++size)
    Enumeration(size, codes_).extend(0, 1, false);
}

ir::Function ExhaustiveGraphs::skeleton(uint64_t index) const {
  RAVEL_ASSERT(index < size());
  ir::Function skeleton;
  uint64_t code = codes_[index];
  for (uint64_t seen = 1; skeleton.blocks.size() < seen; code >>= 8) {
    std::vector<ir::BlockId> targets;
    for (uint64_t target : {code & 0xf, code >> 4 & 0xf})
      if (target != 0) {
        targets.push_back(id_at<ir::BlockId>(target));
        seen = std::max(seen, target + 1);
      }
    set_targets(skeleton, add_block(skeleton), targets);
  }
  return skeleton;
}

ir::Case ExhaustiveGraphs::make(uint64_t index, Choices& choices, const GeneratorOptions& options) const {
  ir::Function graph = skeleton(index);
  for (ir::Block& block : graph.blocks) {
    choices.shuffle(block.terminator.edges);
    if (block.terminator.kind == ir::TerminatorKind::Br && wants_yield(options) && choices.percent(60))
      block.terminator.kind = ir::TerminatorKind::Yield;
  }
  return flesh_out(graph, choices, options);
}

} // namespace ravel::fuzzers
