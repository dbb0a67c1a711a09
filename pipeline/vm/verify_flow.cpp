#include "pipeline/vm/verify_flow.h"

#include <algorithm>
#include <queue>

namespace ravel::vm {
namespace {

/// A bit for each slot of a frame, in words that this object does not own.
struct SlotSet {
  std::span<uint64_t> words;

  bool has(uint32_t slot) const { return (words[slot / 64] & bit(slot)) != 0; }
  void add(uint32_t slot) { words[slot / 64] |= bit(slot); }
  void remove(uint32_t slot) { words[slot / 64] &= ~bit(slot); }
  /// Returns whether anything was removed.
  bool intersect(SlotSet other) {
    uint64_t removed = 0;
    for (size_t i = 0; i < words.size(); ++i) {
      removed |= words[i] & ~other.words[i];
      words[i] &= other.words[i];
    }
    return removed != 0;
  }
  static uint64_t bit(uint32_t slot) { return uint64_t{1} << (slot % 64); }
};

} // namespace

std::optional<UnsetRead> find_unset_read(const Function& function, const FrameLayout& frame,
                                         const BasicBlocks& blocks) {
  // Each block starts with everything set and only ever loses registers. So a read that fails on the way would fail
  // at the fixed point too, and a block that is never reached constrains nothing.
  const size_t width = (frame.size() + 63) / 64;
  std::vector<uint64_t> words((blocks.size() + 1) * width, ~uint64_t{0});
  const auto on_entry = [&](ir::BlockId block) {
    return SlotSet{std::span(words).subspan(index(block) * width, width)};
  };
  SlotSet set{std::span(words).last(width)};

  std::ranges::fill(on_entry(ir::entry_block).words, 0);
  for (const Register parameter : function.parameters)
    on_entry(ir::entry_block).add(frame.slot(parameter));

  const ir::Graph graph = blocks.graph();
  const std::vector<ir::BlockId> order = ir::reverse_postorder(graph);
  IndexVector<ir::BlockId, uint32_t> rank(blocks.size());
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> pending;
  for (uint32_t i = 0; i < order.size(); ++i) {
    rank[order[i]] = i;
    pending.push(i);
  }
  IndexVector<ir::BlockId, bool> is_pending(blocks.size(), true);

  while (!pending.empty()) {
    const ir::BlockId block = order[pending.top()];
    pending.pop();
    is_pending[block] = false;
    std::ranges::copy(on_entry(block).words, set.words.begin());
    for (uint32_t position = blocks.begin(block); position < blocks.end(block); ++position) {
      for (const Register operand : function.code[position].operands) {
        if (!set.has(frame.slot(operand)))
          return UnsetRead{position, operand.moved(false)};
        if (operand.move)
          set.remove(frame.slot(operand));
      }
      for (const Register result : function.code[position].results)
        set.add(frame.slot(result));
    }
    for (const ir::BlockId next : graph.successors(block))
      if (on_entry(next).intersect(set) && !is_pending[next]) {
        is_pending[next] = true;
        pending.push(rank[next]);
      }
  }
  return std::nullopt;
}

} // namespace ravel::vm
