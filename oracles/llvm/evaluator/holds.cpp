#include "oracles/llvm/evaluator/holds.h"

#include "oracles/open_meeting.h"

#include <cstdint>

namespace ravel::llvm_ir {
namespace {

constexpr uint32_t max_attempts = 256;
/// An endless run uses up its whole budget, so it counts as this many attempts.
constexpr uint32_t endless_attempts = 32;

} // namespace

bool Holds::holds(uint64_t site) {
  const auto [entry, fresh] = sites_.try_emplace(site, false);
  if (fresh && forks_)
    entry->second = forks_->take(2) == 0;
  return entry->second;
}

oracles::Outcome judge_with_holds(const std::function<oracles::Outcome(Holds&)>& judge) {
  Holds none(nullptr);
  oracles::Outcome failure = judge(none);
  if (!failure.failed() || !none.was_asked())
    return failure;

  Forks forks(SIZE_MAX);
  for (uint32_t attempts = 0; attempts < max_attempts;) {
    forks.rewind();
    Holds holds(&forks);
    const oracles::Outcome outcome = judge(holds);
    if (!outcome.failed())
      return oracles::open_meeting(failure.message);
    if (!forks.advance())
      return failure;
    attempts += outcome.kind == oracles::Kind::Hang ? endless_attempts : 1;
  }
  return oracles::open_meeting("there are too many ways to try them all; in one, " + failure.message);
}

} // namespace ravel::llvm_ir
