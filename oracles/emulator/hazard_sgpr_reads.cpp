#include "oracles/emulator/hazard_sgpr_reads.h"

namespace ravel::amdgpu {
namespace {

using Unit = HazardFacts::Unit;
using enum HazardFacts::Trait;
using enum HazardFacts::Counter;

constexpr Hazard mask_write{"a hazard: an SGPR is read after an SALU overwrote it as a lane mask",
                            "it needs s_waitcnt_depctr with sa_sdst(0)"};
constexpr Hazard scalar_write{"a hazard: an SGPR that a VALU has read is read again after an SALU wrote it",
                              "it needs s_wait_alu with sa_sdst(0)"};
constexpr Hazard vector_write{"a hazard: an SGPR that a VALU has read is read again after a VALU wrote it",
                              "it needs s_wait_alu with va_sdst(0), or va_vcc(0) for VCC"};

/// A write is done once this many scalar instructions have followed it. A vector instruction must wait for one more
/// than that.
constexpr uint32_t scalar_pipeline = 10;

const ScalarSet vcc = scalars_of(scalar_operand(vcc_register, 2));

} // namespace

inline bool SgprReads::reads_scalar_write(const HazardFacts& facts) const {
  const ScalarSet read = facts.scalar_reads & written_by_scalar_;
  if (read.none() || (facts.unit != Unit::Scalar && facts.unit != Unit::Vector)) [[likely]]
    return false;
  for (size_t n = 0; n < read.size(); ++n)
    if (read[n] && scalar_count_ - written_at_[n] < scalar_pipeline + (facts.unit == Unit::Vector ? 1 : 0))
      return true;
  return false;
}

inline void SgprReads::drain(const HazardFacts& facts) {
  if (facts.drains(SaSdst) || facts.is(Jumps))
    written_by_scalar_.reset();
  if (facts.drains(VaSdst) || facts.is(Jumps))
    written_by_vector_ &= vcc;
  if (facts.drains(VaVcc) || facts.is(Jumps))
    written_by_vector_ &= ~vcc;
}

inline void SgprReads::note_scalar(const HazardFacts& facts) {
  ++scalar_count_;
  const ScalarSet written = facts.scalar_writes & remembered_;
  if (written.none() || facts.is(Jumps))
    return;
  written_by_scalar_ |= written;
  // A scalar instruction names one result, which is a register or a pair.
  written_at_[facts.writes[0].first / 2] = written_at_[(facts.writes[0].end / 2) - 1] = scalar_count_;
}

const Hazard* SgprReads::follow_mask(const HazardFacts& facts) {
  if (reads_scalar_write(facts))
    return &mask_write;
  drain(facts);
  if (facts.unit == Unit::Scalar)
    note_scalar(facts);
  const bool waits = facts.unit == Unit::Control && !facts.is(Branches) && facts.drains(SaSdst);
  if (waits || facts.is(HasScalarSource | Jumps))
    remembered_.reset();
  remembered_ = (remembered_ & ~facts.scalar_writes) | facts.remembered;
  following_mask_ = (remembered_ | written_by_scalar_).any();
  return nullptr;
}

const Hazard* SgprReads::follow_pairs(const HazardFacts& facts) {
  if (reads_scalar_write(facts))
    return &scalar_write;
  drain(facts);
  if (facts.unit == Unit::Scalar) {
    note_scalar(facts);
  } else if (facts.unit == Unit::Vector) {
    if ((facts.scalar_reads & written_by_vector_).any())
      return &vector_write;
    remembered_ |= facts.remembered;
    written_by_vector_ |= facts.scalar_writes & remembered_;
  }
  return nullptr;
}

} // namespace ravel::amdgpu
