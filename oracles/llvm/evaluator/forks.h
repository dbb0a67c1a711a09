#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace ravel::llvm_ir {

/// Leads runs down every way of each branch on a frozen value, one path for each run. It does not know which paths the
/// value's bits rule out, so the paths include every legal execution, and perhaps more.
class Forks {
public:
  explicit Forks(size_t max_forks = 16) : max_forks_(max_forks) {}

  /// Which way the run takes. It is absent if the run has forked too often.
  std::optional<uint32_t> take(uint32_t ways) {
    if (taken_ == max_forks_)
      return std::nullopt;
    if (taken_ == path_.size())
      path_.push_back({0, ways});
    return path_[taken_++].way;
  }

  /// Whether the last run forked.
  bool were_met() const { return taken_ != 0; }

  /// Makes the next run take the same path again.
  void rewind() { taken_ = 0; }
  /// Goes back to the first path.
  void reset() { path_.clear(); }
  /// Moves on to the next path. Returns false if there is none left.
  bool advance() {
    while (!path_.empty() && ++path_.back().way == path_.back().ways)
      path_.pop_back();
    return !path_.empty();
  }

private:
  struct Fork {
    uint32_t way = 0;
    uint32_t ways = 0;
  };
  size_t max_forks_;
  std::vector<Fork> path_;
  size_t taken_ = 0;
};

} // namespace ravel::llvm_ir
