// Makes lanes interact in plainer ways, and drops the header lines that no op needs. Other passes remove the ops
// themselves.
#include "ir/wave_words.h"
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

Edits simplify_interactions(const Case& subject, const Profile& /*profile*/) {
  Edits edits;
  Features needed;
  for (const Site site : all_blocks(subject))
    for (size_t position = 0; const Instruction& old : site.block_in(subject).instructions) {
      const auto offer = [&](const Instruction& other) {
        edits.emplace_back([=](Case& edited) { site.block_in(edited).instructions[position] = other; });
      };
      needed.insert(info(old.op).features);
      if (old.op == Op::AtomicChain)
        offer({Op::Atomic, {}, {old.operands[0], old.operands[1]}, old.immediate});
      if (info(old.op).immediate == Immediate::Combiner && old.immediate != 0)
        offer({old.op, old.results, old.operands, std::to_underlying(Combiner::Add)});
      ++position;
    }

  const Program& program = subject.program;
  if (subject.launch.wave_size != 0 && !needed.contains(Feature::Waves))
    edits.emplace_back([](Case& edited) { edited.launch.wave_size = 0; });
  for (const Reconvergence rule : {Reconvergence::PostDominators, Reconvergence::Merges})
    if (rule < program.reconvergence)
      edits.emplace_back([=](Case& edited) { edited.program.reconvergence = rule; });
  if (program.shared.words != 0 && !has_effect(program, Effect::ReadsShared) &&
      !has_effect(program, Effect::WritesShared))
    edits.emplace_back([](Case& edited) { edited.program.shared = {}; });
  if (program.shared.words > 1)
    edits.emplace_back([](Case& edited) { edited.program.shared.words /= 2; });
  if (program.shared.global)
    edits.emplace_back([](Case& edited) { edited.program.shared.global = false; });
  return edits;
}

} // namespace ravel::reducers
