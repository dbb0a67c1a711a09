// A pass may reshape cycles, and so change which lanes are converged, without being wrong. If it gives two nested loops
// one header, lanes that used to meet after the inner loop now come there in different iterations. Such output is still
// right if some operations are *held*: they wait until the whole wave has come, whatever the iteration.
//
// So a failure stands only if it shows with every choice of operations to hold. The search for a choice that passes is
// complete, since it decides on each site where only part of a wave meets within a cycle, when that first happens. The
// search is mostly short, since holding an operation that some lanes never reach fails at once.
#pragma once

#include "oracles/llvm/evaluator/forks.h"
#include "oracles/outcome.h"

#include <functional>
#include <unordered_map>

namespace ravel::llvm_ir {

/// One choice of the sites to hold.
class Holds {
public:
  /// With no forks, no site is held.
  explicit Holds(Forks* forks) : forks_(forks) {}

  /// Whether lanes wait at a site that only some of a wave have reached.
  bool holds(uint64_t site);
  /// Marks as not held a site that lanes pass on their way to a held one. Returns false if it is already held too.
  bool rule_out(uint64_t site) { return !sites_.try_emplace(site, false).first->second; }
  bool was_asked() const { return !sites_.empty(); }

private:
  Forks* forks_;
  std::unordered_map<uint64_t, bool> sites_;
};

/// What `judge` says with no site held, except that a failure becomes `undecided` unless every other choice fails too.
oracles::Outcome judge_with_holds(const std::function<oracles::Outcome(Holds&)>& judge);

} // namespace ravel::llvm_ir
