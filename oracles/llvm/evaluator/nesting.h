#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace llvm {
class BasicBlock;
class Function;
} // namespace llvm

namespace ravel::llvm_ir {

/// A function's cycles as LLVM defines them for convergence: each has one header, the block that a depth-first search
/// meets first. (`ir::Cycles` takes every entry for a header, which gives another relation.) Cycles are numbered from
/// 0.
///
/// Ranks order the blocks and the child cycles of one cycle, or of the function, so that every edge between them runs
/// forwards unless it leads to that cycle's header. A cycle has its header's rank.
class Nesting {
public:
  explicit Nesting(const llvm::Function& function);

  uint32_t cycle_count() const { return static_cast<uint32_t>(headers_.size()); }
  /// The cycles that hold a block, from the outermost inwards.
  std::span<const uint32_t> cycles_of(const llvm::BasicBlock* block) const { return blocks_.at(block).cycles; }
  std::optional<uint32_t> headed_by(const llvm::BasicBlock* block) const;
  uint32_t rank(const llvm::BasicBlock* block) const { return blocks_.at(block).rank; }
  uint32_t cycle_rank(uint32_t cycle) const { return headers_[cycle].rank; }
  /// Whether the cycle has other entries, so that another search could give it another header.
  bool is_irreducible(uint32_t cycle) const { return headers_[cycle].irreducible; }

private:
  struct Block {
    uint32_t rank = 0;
    std::vector<uint32_t> cycles;
  };
  struct Header {
    uint32_t rank = 0;
    bool irreducible = false;
  };

  llvm::DenseMap<const llvm::BasicBlock*, Block> blocks_;
  std::vector<Header> headers_;
};

} // namespace ravel::llvm_ir
