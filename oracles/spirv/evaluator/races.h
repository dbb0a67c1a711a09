#pragma once

#include "oracles/spirv/evaluator/evaluate.h"

#include <unordered_map>

namespace ravel::spirv::evaluator {

/// Who has used the words of some memory, since its lanes were last in step.
class Accesses {
public:
  /// Records an access, and says whether it races with an earlier one.
  bool races(const Cell& word, uint32_t lane, bool writes) {
    Use& use = uses_.try_emplace(&word, Use{lane}).first->second;
    use.shared |= use.first_lane != lane;
    use.written |= writes;
    return use.shared && use.written;
  }
  void forget() { uses_.clear(); }

private:
  struct Use {
    uint32_t first_lane = 0;
    bool shared = false;
    bool written = false;
  };

  std::unordered_map<const Cell*, Use> uses_;
};

} // namespace ravel::spirv::evaluator
