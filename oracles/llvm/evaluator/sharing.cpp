#include "oracles/llvm/evaluator/sharing.h"

#include "oracles/llvm/evaluator/promises.h"
#include "support/hash.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/MemoryModelRelaxationAnnotations.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace ravel::llvm_ir {
namespace {

uint64_t commuting_update(const llvm::Instruction& instruction, const Extent& extent) {
  using Update = llvm::AtomicRMWInst;
  const auto* update = llvm::dyn_cast<Update>(&instruction);
  if (!update)
    return 0;
  const Update::BinOp kind = update->getOperation() == Update::Sub ? Update::Add : update->getOperation();
  constexpr Update::BinOp kinds[] = {Update::Add, Update::And,  Update::Or,  Update::Xor,
                                     Update::Min, Update::UMin, Update::Max, Update::UMax};
  return llvm::is_contained(kinds, kind) ? hash_combine(hash_combine(kind, extent.offset), extent.size) | 1 : 0;
}

/// Whether a store writes each of its bytes in one step. Padding, and elements that share a byte, are written in
/// several steps.
bool stores_whole_bytes(const llvm::Instruction& instruction) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  const llvm::Type* type = store && !store->isAtomic() ? store->getValueOperand()->getType() : nullptr;
  return type && !type->isAggregateType() && (!type->isVectorTy() || type->getScalarSizeInBits() % 8 == 0);
}

/// Clang marks the fence of OpenCL's `barrier` with the address spaces that it is for.
bool covers(const llvm::FenceInst& fence, bool local) {
  const llvm::MMRAMetadata tags(fence);
  return tags.empty() || tags.hasTag("amdgpu-synchronize-as", local ? "local" : "global");
}

} // namespace

void Sharing::start_run() {
  global_bytes_.clear();
  repeats_.clear();
  found_contest_ = raced_ = broke_exclusion_ = false;
}

void Sharing::start_group() {
  local_bytes_.clear();
  lanes_.assign(launch_.lanes_per_group(), {});
  releases_.assign(launch_.lanes_per_group(), {});
}

Sharing::Scope Sharing::scope_of(const llvm::Instruction& instruction, bool allow_one_space) {
  const auto id = llvm::getAtomicSyncScopeID(&instruction);
  if (!id)
    return Scope::Lane;
  llvm::SmallVector<llvm::StringRef> names;
  instruction.getContext().getSyncScopeNames(names);
  llvm::StringRef name = names[*id];
  if (allow_one_space && name.consume_back("one-as"))
    name.consume_back("-");
  if (name.empty() || name == "agent")
    return Scope::Launch;
  return name == "workgroup" ? Scope::Group : name == "wavefront" ? Scope::Wave : Scope::Lane;
}

Sharing::Scope Sharing::least_common_scope(uint32_t a, uint32_t b) const {
  if (a - in_group(a) != b - in_group(b))
    return Scope::Launch;
  const uint32_t size = launch_.wave_size;
  return size != 0 && in_group(a) / size == in_group(b) / size ? Scope::Wave : Scope::Group;
}

bool Sharing::is_ordered(const Use& earlier, const Use& use, bool local) const {
  const Scope common = least_common_scope(earlier.lane, use.lane);
  return std::ranges::any_of(std::array{Scope::Wave, Scope::Group}, [&](Scope scope) {
    const View& view = lanes_[in_group(use.lane)].acquired[channel(scope, local)];
    return scope >= common && view &&
           (*view)[in_group(earlier.lane)][channel(scope, local)] > earlier.releases[scope == Scope::Wave ? 0 : 1];
  });
}

void Sharing::check(uint64_t byte, const Use& earlier, const Use& use, bool local, bool both_write) {
  if (earlier.lane == use.lane)
    return;
  const bool atomic = std::min(earlier.scope, use.scope) >= least_common_scope(earlier.lane, use.lane);
  broke_exclusion_ |= !atomic && (earlier.exclusive || use.exclusive);
  if (is_ordered(earlier, use, local))
    return;
  raced_ |= !atomic;
  const bool commutes = !both_write || (use.update != 0 && use.update == earlier.update);
  const Contest contest = commutes ? Contest::Commuting : Contest::Ordered;
  if (atomic && contests_[byte] < contest) {
    contests_[byte] = contest;
    found_contest_ = true;
  }
}

void Sharing::access(Machine& machine, const llvm::Instruction& instruction, const Extent& extent, bool writes) {
  if (raced_)
    return;
  const bool local = machine.memory[extent.object].address_space == llvm::AMDGPUAS::LOCAL_ADDRESS;
  const Counts& releases = releases_[in_group(machine.lane.lane)];
  const Use use{.lane = machine.lane.lane,
                .releases = {releases[channel(Scope::Wave, local)], releases[channel(Scope::Group, local)]},
                .scope = scope_of(instruction, true),
                .exclusive = machine.promises->is_exclusive(extent.object),
                .update = commuting_update(instruction, extent)};
  // An atomic update's read is not recorded, since the write that follows stands for it.
  if (!writes && llvm::isa<llvm::AtomicRMWInst>(instruction))
    return;
  const bool may_repeat = stores_whole_bytes(instruction);
  for (uint64_t offset = extent.offset; offset < extent.offset + extent.size; ++offset) {
    const uint64_t name = key(extent.object, offset);
    Byte& byte = (local ? local_bytes_ : global_bytes_)[name];
    bool repeats = false;
    for (const Use& earlier : byte.writes)
      if (may_repeat && earlier.scope == Scope::Lane && earlier.lane != use.lane &&
          (repeats || !is_ordered(earlier, use, local)))
        repeats = true;
      else
        check(name, earlier, use, local, writes);
    if (repeats)
      repeats_.push_back({offset, machine.memory[extent.object].read(offset, 1)});
    for (size_t n = 0; writes && n < byte.reads.size(); ++n)
      check(name, byte.reads[n], use, local, false);
    // All earlier uses are ordered before a plain write, and so before whatever is ordered after it. They can be
    // forgotten.
    if (writes && !instruction.isAtomic() && !repeats)
      byte = {};
    std::vector<Use>& uses = writes ? byte.writes : byte.reads;
    if (uses.empty() || uses.back() != use)
      uses.push_back(use);
  }
}

void Sharing::stored(const Object& object) {
  for (const auto& [offset, held] : repeats_) {
    const Cell holds = object.read(offset, 1);
    const bool are_open = held.taint != Taint::None && holds.taint != Taint::None;
    raced_ |= !are_open && (held.taint != holds.taint || held.bits != holds.bits);
    has_repeats_ = true;
  }
  repeats_.clear();
}

void Sharing::fence(uint32_t lane, const llvm::FenceInst& fence) {
  const Scope widest = scope_of(fence, false);
  Lane& views = lanes_[in_group(lane)];
  for (const Scope scope : {Scope::Wave, Scope::Group})
    for (const bool local : {false, true}) {
      if (scope > widest || !covers(fence, local))
        continue;
      const size_t n = channel(scope, local);
      if (llvm::isReleaseOrStronger(fence.getOrdering()))
        ++releases_[in_group(lane)][n];
      if (llvm::isAcquireOrStronger(fence.getOrdering()))
        views.acquired[n] = views.offered[n];
    }
}

void Sharing::arrive_at_barrier() { arrived_ = std::make_shared<const std::vector<Counts>>(releases_); }

void Sharing::leave_barrier() {
  for (Lane& lane : lanes_)
    lane.offered.fill(arrived_);
}

void Sharing::wave_barrier(uint32_t first_lane, uint32_t lanes) {
  const View view = std::make_shared<const std::vector<Counts>>(releases_);
  for (Lane& lane : std::span(lanes_).subspan(in_group(first_lane), lanes))
    for (const bool local : {false, true})
      lane.offered[channel(Scope::Wave, local)] = view;
}

Contest Sharing::contest(const Extent& extent) const {
  Contest worst = Contest::None;
  for (uint64_t offset = extent.offset; offset < extent.offset + extent.size; ++offset)
    if (const auto found = contests_.find(key(extent.object, offset)); found != contests_.end())
      worst = std::max(worst, found->second);
  return worst;
}

} // namespace ravel::llvm_ir
