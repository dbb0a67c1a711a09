#pragma once

#include "ir/interpreter.h"

namespace ravel::fuzzers {

/// Notes the blocks that lanes enter and the edges that they take. The edges that a run adds can be taken back.
class Coverage final : public ir::Observer {
public:
  explicit Coverage(const ir::Program& program) {
    uint32_t edges = 0;
    for (const ir::Function& function : program.functions) {
      entered_.emplace_back(function.blocks.size(), 0);
      auto& firsts = first_edge_.emplace_back();
      for (const ir::Block& block : function.blocks)
        firsts.push_back(std::exchange(edges, edges + block.terminator.edges.size()));
    }
    is_taken_.resize(edges);
  }

  void on_block(ir::FunctionId function, ir::BlockId block) override { entered_[function][block] = 1; }
  void on_edge(ir::FunctionId function, ir::BlockId block, uint32_t edge) override {
    if (const uint32_t number = first_edge_[function][block] + edge; std::exchange(is_taken_[number], 1) == 0)
      taken_.push_back(number);
  }

  bool entered(ir::FunctionId function, ir::BlockId block) const { return entered_[function][block] != 0; }
  /// The number of distinct edges that lanes have taken.
  size_t count() const { return taken_.size(); }
  bool complete() const { return taken_.size() == is_taken_.size(); }
  /// Forgets the edges that were first taken after `count()` was `earlier_count`.
  void rewind(size_t earlier_count) {
    for (; taken_.size() > earlier_count; taken_.pop_back())
      is_taken_[taken_.back()] = 0;
  }

private:
  IndexVector<ir::FunctionId, IndexVector<ir::BlockId, uint32_t>> first_edge_;
  IndexVector<ir::FunctionId, IndexVector<ir::BlockId, uint8_t>> entered_;
  std::vector<uint8_t> is_taken_;
  std::vector<uint32_t> taken_;
};

} // namespace ravel::fuzzers
