#include "oracles/emulator/hazard_overwrites.h"

#include <utility>

namespace ravel::amdgpu {
namespace {

using Unit = HazardFacts::Unit;
using enum HazardFacts::Trait;
using enum HazardFacts::Counter;

constexpr Hazard access_then_scalar_write{
    "a hazard: a scalar instruction overwrites an SGPR that a memory access reads",
    "it needs a VALU, or s_waitcnt_depctr with vm_vsrc(0)"};
constexpr Hazard load_then_vector_write{"a hazard: a VALU overwrites an SGPR that a scalar load reads",
                                        "it needs an SALU, or s_waitcnt lgkmcnt(0)"};
constexpr Hazard exec_read_then_write{"a hazard: v_cmpx overwrites the EXEC that an SALU reads",
                                      "it needs s_waitcnt_depctr with sa_sdst(0)"};
constexpr Hazard accesses_round_branch{"a hazard: a branch stands between accesses to LDS and to vector memory",
                                       "it needs s_waitcnt_vscnt null, 0"};

const ScalarSet exec = scalars_of(scalar_operand(exec_register, 2));

} // namespace

const Hazard* Overwrites::step(const HazardFacts& facts) {
  switch (facts.unit) {
  case Unit::Vector:
    return step_vector(facts);
  case Unit::VectorMemory:
  case Unit::Local:
    return step_access(facts);
  case Unit::Scalar:
  case Unit::ScalarMemory:
    return step_scalar(facts);
  case Unit::Control:
    break;
  }
  branched_ |= facts.is(Branches);
  if (facts.is(Branches) || facts.drained == 0)
    return nullptr;
  if (facts.drains(VmVsrc | Vmcnt | Vscnt))
    read_by_vector_memory_.reset();
  if (facts.drains(VmVsrc | Lgkmcnt))
    read_by_lds_.reset();
  if (facts.drains(Lgkmcnt))
    read_by_scalar_memory_.reset();
  if (facts.drains(SaSdst))
    exec_read_by_scalar_ = false;
  if (facts.drains(Vscnt))
    last_access_.reset();
  return nullptr;
}

const Hazard* Overwrites::step_vector(const HazardFacts& facts) {
  read_by_vector_memory_.reset();
  read_by_lds_.reset();
  if (!facts.is(HasScalarResult))
    return nullptr;
  if (std::exchange(exec_read_by_scalar_, false) && facts.is(WritesExec))
    return &exec_read_then_write;
  return (facts.scalar_writes & read_by_scalar_memory_).any() ? &load_then_vector_write : nullptr;
}

const Hazard* Overwrites::step_access(const HazardFacts& facts) {
  if (facts.is(AnyMemory)) {
    last_access_.reset();
    return nullptr;
  }
  (facts.unit == Unit::Local ? read_by_lds_ : read_by_vector_memory_) |= facts.scalar_reads | exec;
  const bool changes_unit = std::exchange(last_access_, facts.unit).value_or(facts.unit) != facts.unit;
  return std::exchange(branched_, false) && changes_unit ? &accesses_round_branch : nullptr;
}

const Hazard* Overwrites::step_scalar(const HazardFacts& facts) {
  if ((facts.scalar_writes & (read_by_vector_memory_ | read_by_lds_)).any())
    return &access_then_scalar_write;
  if (facts.unit == Unit::ScalarMemory)
    read_by_scalar_memory_ |= facts.scalar_reads;
  else
    read_by_scalar_memory_.reset();
  exec_read_by_scalar_ |= facts.is(ReadsExec);
  if (facts.is(Jumps))
    *this = {};
  return nullptr;
}

} // namespace ravel::amdgpu
