#pragma once

#include "pipeline/spirv/validator/module.h"
#include "support/hash.h"

#include <optional>
#include <vector>

namespace ravel::spirv::evaluator {

/// Decides whether lanes are in uniform control flow, by what SPIR-V guarantees and no more.
///
/// Control flow is uniform at first, stays so while all lanes branch alike, and is uniform again at the merge block of
/// a construct that all entered in uniform control flow and left by that block. Nothing is promised at a continue
/// target or after a return. So take a lane's path, and cut out each construct that it left by its merge block: lanes
/// are in uniform control flow just when what remains is the same for all. This class keeps a hash of what remains.
class Convergence {
public:
  uint64_t path() const { return path_; }

  /// At a header. A loop's header comes round again, with any selections that a `continue` left still open.
  void open(Id merge, size_t call_depth) {
    if (const auto position = find(merge))
      constructs_.resize(*position + 1);
    else
      constructs_.push_back({merge, path_, call_depth});
  }

  void enter(Id label) {
    if (const auto position = find(label)) {
      path_ = constructs_[*position].path_at_header;
      constructs_.resize(*position);
    }
    path_ = hash_combine(path_, label);
  }

  void leave_function(size_t call_depth) {
    while (!constructs_.empty() && constructs_.back().call_depth == call_depth)
      constructs_.pop_back();
  }

private:
  struct Construct {
    Id merge;
    uint64_t path_at_header;
    size_t call_depth;
  };

  std::optional<size_t> find(Id merge) const {
    for (size_t n = constructs_.size(); n-- > 0;)
      if (constructs_[n].merge == merge)
        return n;
    return std::nullopt;
  }

  uint64_t path_ = 0;
  std::vector<Construct> constructs_;
};

} // namespace ravel::spirv::evaluator
