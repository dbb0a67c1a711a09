#include "oracles/spirv/evaluator/races.h"

#include <algorithm>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;

bool only_reads(const Access& access) { return access.opcode == Op::OpLoad || access.opcode == Op::OpAtomicLoad; }

bool commute(const Access& a, const Access& b) {
  return a.opcode == b.opcode && a.wide == b.wide && a.opcode != Op::OpAtomicStore &&
         a.opcode != Op::OpAtomicExchange && a.opcode != Op::OpAtomicCompareExchange;
}

Clash clash_of(const Access& a, const Access& b, Reach distance) {
  if (distance == Reach::Lane || (a.bytes & b.bytes) == 0 || (only_reads(a) && only_reads(b)))
    return Clash::None;
  if (std::min(a.reach, b.reach) < distance)
    return Clash::Race;
  if (!commute(a, b))
    return Clash::OrderDecides;
  if (!a.observes && !b.observes)
    return Clash::None;
  return distance == Reach::Device ? Clash::OrderDecides : Clash::OrderIsSeen;
}

} // namespace

Reach reach_of(uint64_t scope) {
  switch (static_cast<spv::Scope>(scope)) {
  case spv::Scope::CrossDevice:
  case spv::Scope::Device:
  case spv::Scope::QueueFamily:
    return Reach::Device;
  case spv::Scope::Workgroup:
    return Reach::Group;
  case spv::Scope::Subgroup:
    return Reach::Subgroup;
  default:
    return Reach::Lane;
  }
}

Reach Accesses::Use::unordered_with(const Use& later) const {
  if (seat.group != later.seat.group)
    return Reach::Device;
  if (group_phase != later.group_phase)
    return Reach::Lane;
  if (seat.subgroup != later.seat.subgroup)
    return Reach::Group;
  return subgroup_phase == later.subgroup_phase && seat.index != later.seat.index ? Reach::Subgroup : Reach::Lane;
}

void Accesses::Use::add(const Use& later) {
  switch (unordered_with(later)) {
  case Reach::Device:
    seat.group = several;
    break;
  case Reach::Group:
    seat.subgroup = several;
    break;
  case Reach::Subgroup:
    seat.index = several;
    break;
  case Reach::Lane:
    *this = later;
  }
}

Clash Accesses::record(const Cell& word, const Access& access, const Seat& seat, bool repeats) {
  const Use now{access, seat, group_phase_, subgroup_phases_[seat.subgroup]};
  std::vector<Use>& uses = uses_[&word];
  Clash worst = Clash::None;
  for (const Use& use : uses)
    if (!repeats || use.access.opcode != Op::OpStore)
      worst = std::max(worst, clash_of(use.access, access, use.unordered_with(now)));
  if (const auto alike = std::ranges::find(uses, access, &Use::access); alike != uses.end())
    alike->add(now);
  else
    uses.push_back(now);
  return worst;
}

} // namespace ravel::spirv::evaluator
