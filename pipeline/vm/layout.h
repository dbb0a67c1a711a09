#pragma once

#include "ir/graph.h"
#include "pipeline/vm/bytecode.h"

#include <array>

namespace ravel::vm {

constexpr std::array bank_types{ir::Type::I1, ir::Type::I32, ir::Type::I64, ir::Type::Ref};

/// One `T` for each bank of registers.
template <class T>
class PerBank {
public:
  T& operator[](ir::Type type) { return items_[std::to_underlying(type)]; }
  const T& operator[](ir::Type type) const { return items_[std::to_underlying(type)]; }

private:
  std::array<T, bank_types.size()> items_{};
};

/// Numbers all of a function's registers in one row of slots, with the references last.
class FrameLayout {
public:
  explicit FrameLayout(const Function& function);

  uint32_t size() const { return size_; }
  uint32_t slot(Register reg) const { return starts_[reg.type] + reg.number; }
  uint32_t first_reference() const { return starts_[ir::Type::Ref]; }

private:
  PerBank<uint32_t> starts_;
  uint32_t size_ = 0;
};

/// The basic blocks of a function whose targets are in range and whose last instruction does not fall through.
class BasicBlocks {
public:
  explicit BasicBlocks(const Function& function);

  size_t size() const { return starts_.size() - 1; }
  ir::BlockId containing(uint32_t position) const { return containing_[position]; }
  uint32_t begin(ir::BlockId block) const { return starts_[index(block)]; }
  uint32_t end(ir::BlockId block) const { return starts_[index(block) + 1]; }
  ir::Graph graph() const { return {size(), arcs_}; }

private:
  std::vector<uint32_t> starts_;
  std::vector<ir::BlockId> containing_;
  std::vector<ir::Graph::Arc> arcs_;
};

} // namespace ravel::vm
