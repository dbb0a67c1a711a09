#include "ir/verify_interactions.h"

#include "ir/limits.h"
#include "ir/wave_words.h"

#include <bit>

namespace ravel::ir {

Result<> verify_interaction_lines(const Case& subject) {
  const uint32_t wave = subject.launch.wave_size;
  if (wave != 0 && (!std::has_single_bit(wave) || wave < least_wave_size || wave > max_wave_size))
    return error("the wave size must be a power of two from {} to {}", least_wave_size, max_wave_size);
  const SharedMemory& shared = subject.program.shared;
  if (std::popcount(shared.words) > 1 || shared.words > max_shared_words)
    return error("the size of shared memory must be a power of two, at most {}", max_shared_words);
  if (shared.type != Type::I32 && shared.type != Type::I64)
    return error("shared memory holds i32 or i64, not {}", name(shared.type));
  if (shared.global && size_t{shared.words} * subject.launch.groups() > max_global_words)
    return error("the groups' shared memory is past the limit of {} global words in all", max_global_words);
  return {};
}

Result<> verify_interaction(const Case& subject, const Function& function, const Instruction& instruction) {
  const OpInfo& row = info(instruction.op);
  if (row.features.contains(Feature::Waves) && subject.launch.wave_size == 0)
    return error("'{}' needs a 'wave_size' line", row.name);
  if (row.effect == Effect::ReadsShared || row.effect == Effect::WritesShared) {
    const SharedMemory& shared = subject.program.shared;
    if (shared.words == 0)
      return error("'{}' needs a 'shared' line", row.name);
    const Type type =
        function.type(row.effect == Effect::ReadsShared ? instruction.results[0] : instruction.operands[1]);
    if (type != shared.type)
      return error("shared memory holds {}, not {}", name(shared.type), name(type));
  }
  if (instruction.op == Op::WaveEcho) {
    const bool flag = takes_flag(static_cast<Idiom>(instruction.immediate));
    if (flag != (function.type(instruction.operands[0]) == Type::I1))
      return error("'{}' is an idiom for {}", immediate_words(Immediate::Idiom)[instruction.immediate],
                   flag ? "an i1" : "a word");
  }
  return {};
}

Result<> verify_meeting_function(const Program& program, const Function& function) {
  if (program.reconvergence == Reconvergence::PostDominators && function.blocks.size() > max_meeting_blocks)
    return error("a function is past the limit of {} blocks for a case with a barrier or an exact wave op",
                 max_meeting_blocks);
  if (std::ranges::any_of(function.blocks,
                          [](const Block& block) { return block.terminator.kind == TerminatorKind::Yield; }))
    return error(
        "a case with a barrier or an exact wave op cannot yield, since nothing says which lanes resume together");
  return {};
}

} // namespace ravel::ir
