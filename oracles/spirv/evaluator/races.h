#pragma once

#include "oracles/spirv/evaluator/evaluate.h"

#include <array>
#include <unordered_map>

namespace ravel::spirv::evaluator {

/// Who has used the words of some memory, since its lanes were last in step.
class Accesses {
public:
  /// Records an access, and says whether it races with an earlier one. `bytes` has a bit for each byte of the word.
  bool races(const Cell& word, unsigned bytes, uint32_t lane, bool writes) {
    bool found = false;
    for (Use& use : uses_[&word]) {
      if ((bytes & 1) != 0) {
        use.first_lane = use.first_lane == nobody ? lane : use.first_lane;
        use.shared |= use.first_lane != lane;
        use.written |= writes;
        found |= use.shared && use.written;
      }
      bytes >>= 1;
    }
    return found;
  }
  void forget() { uses_.clear(); }

private:
  static constexpr uint32_t nobody = UINT32_MAX;

  struct Use {
    uint32_t first_lane = nobody;
    bool shared = false;
    bool written = false;
  };

  std::unordered_map<const Cell*, std::array<Use, 4>> uses_;
};

} // namespace ravel::spirv::evaluator
