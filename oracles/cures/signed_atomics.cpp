#include "ir/wave_words.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [](ir::FunctionId, const Cursor&, ir::Instruction& atomic) {
    const auto combiner = static_cast<ir::Combiner>(atomic.immediate);
    if (!info(atomic.op).features.contains(ir::Feature::Atomics) ||
        (combiner != ir::Combiner::SMin && combiner != ir::Combiner::SMax))
      return false;
    atomic.immediate = std::to_underlying(combiner == ir::Combiner::SMin ? ir::Combiner::UMin : ir::Combiner::UMax);
    return true;
  });
}

} // namespace

/// SPIRV-Cross takes the signedness of an atomic minimum or maximum from its word's type. This makes each one unsigned.
/// That changes the traces, but no other op can stand in for an atomic.
oracles::Cure signed_atomics() { return {"signed-atomics", rewrite}; }

} // namespace ravel::cures
