#include "oracles/emulator/hazard_forwarding.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

constexpr std::string_view remedy = "it needs s_waitcnt_depctr with va_vdst(0)";
constexpr Hazard transcendental_use{"a hazard: a VALU reads the result of a transcendental too soon", remedy};
constexpr Hazard partial_forwarding{"a hazard: a VALU reads VGPRs that were written on both sides of a write of EXEC",
                                    remedy};

/// A bit for each source of the reader that the writer writes.
uint32_t sources_written(const HazardFacts& reader, const HazardFacts& writer) {
  uint32_t sources = 0;
  for (const Registers written : writer.writes)
    for (size_t n = 0; n < reader.vector_reads.size(); ++n)
      sources |= written.overlaps(reader.vector_reads[n]) ? 1U << n : 0;
  return sources;
}

bool has_half(const std::vector<Registers>& all) {
  return std::ranges::any_of(all, [](Registers registers) { return registers != registers.whole(); });
}

} // namespace

const Hazard* Forwarding::look_back(const HazardFacts& facts) const {
  if (transcendentals_ != 0 && reads_transcendental(facts))
    return &transcendental_use;
  return exec_writes_ > 1 && facts.vector_reads.size() > 1 && reads_across_exec_write(facts) ? &partial_forwarding
                                                                                             : nullptr;
}

/// Whether the instruction reads the result of a recent transcendental. At most five vector instructions stand between
/// the two, and at most one of those is a transcendental.
bool Forwarding::reads_transcendental(const HazardFacts& facts) const {
  uint32_t rest = transcendentals_ & low_bits(6);
  for (int nearest = 0; nearest < 2 && rest != 0; ++nearest, rest &= rest - 1)
    if (sources_written(facts, earlier(std::countr_zero(rest))) != 0)
      return true;
  return false;
}

/// Whether the instruction reads two sources whose writes straddle a write of EXEC. The later write has at most four
/// vector instructions after it. The other source was written before that, with a write of EXEC and at most two vector
/// instructions between them.
bool Forwarding::reads_across_exec_write(const HazardFacts& facts) const {
  // LLVM and ACO differ on whether a register's halves are one source, and on whether the lanes that an instruction
  // leaves unchanged count as read.
  if (facts.is(HazardFacts::KeepsLanes) || has_half(facts.vector_reads))
    return false;
  uint32_t last = 0;
  uint32_t written = 0;
  for (; last <= 4 && last < count_; ++last)
    if (written = sources_written(facts, earlier(last)); written != 0)
      break;
  bool crossed = false;
  for (uint32_t n = last + 1; written != 0 && n <= last + 3 && n < count_; ++n) {
    crossed |= (exec_writes_ >> n & 1) != 0;
    const uint32_t sources = sources_written(facts, earlier(n));
    if (crossed && (sources & ~written) != 0)
      return true;
    written |= sources;
  }
  return false;
}

} // namespace ravel::amdgpu
