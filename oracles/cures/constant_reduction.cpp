#include "ir/wave_words.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [&](ir::FunctionId, const Cursor& cursor, ir::Instruction& old) {
    const auto combiner = static_cast<ir::Combiner>(old.immediate);
    if (old.op == ir::Op::WaveEcho && old.immediate == std::to_underlying(ir::Idiom::Count))
      old.immediate = std::to_underlying(ir::Idiom::Uniform);
    else if (old.op == ir::Op::WaveReduce && (combiner == ir::Combiner::Add || combiner == ir::Combiner::Xor))
      old.operands[0] = cursor.hidden(old.operands[0], subject.inputs);
    else
      return false;
    return true;
  });
}

} // namespace

/// LLVM folds a wave's sum or xor of a constant to that constant. This hides the operand of each such reduction from
/// the compiler. It also replaces the idiom `Count`, which has such a sum, by `Uniform`, which has a minimum.
oracles::Cure constant_reduction() { return {"constant-reduction", rewrite}; }

} // namespace ravel::cures
