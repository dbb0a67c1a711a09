#pragma once

#include "oracles/outcome.h"

#include <functional>
#include <vector>

namespace ravel::oracles {

/// The passes within a stage, and a way to judge the program as it stands after the first `count` of them.
struct PassSeries {
  std::vector<std::string> passes;
  std::function<Outcome(size_t count)> judge;
};

struct WrongPass {
  /// How many passes run, up to and including the wrong one.
  size_t count;
  /// The failure as it shows just after that pass, with the pass as its blame.
  Outcome failure;
};

/// Bisects for a pass whose input is not wrong and whose output is. The series has at least one pass, and `failure` is
/// what they give together. The blame is exact unless that input could not be judged.
WrongPass first_wrong_pass(const PassSeries& series, Outcome failure);

} // namespace ravel::oracles
