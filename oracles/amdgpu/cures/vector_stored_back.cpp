#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"
#include "oracles/amdgpu/cures/pass_inputs.h"
#include "oracles/llvm/cures/editing.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include <algorithm>

namespace ravel::cures {
namespace {

const llvm::AllocaInst* slot_of(const llvm::Value* access) {
  return llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(llvm::getLoadStorePointerOperand(access)));
}

/// Whether a store puts back what another block has loaded from the same slot. The value may pass through other slots,
/// since those may be promoted first.
bool stores_back(const llvm::StoreInst* store, std::span<llvm::StoreInst* const> copies) {
  llvm::SmallSetVector<const llvm::StoreInst*, 8> reached;
  reached.insert(store);
  for (size_t n = 0; n < reached.size(); ++n) {
    const auto* load = llvm::cast<llvm::LoadInst>(reached[n]->getValueOperand());
    if (slot_of(load) == slot_of(store) && load->getParent() != store->getParent())
      return true;
    for (const llvm::StoreInst* copy : copies)
      if (slot_of(copy) == slot_of(load))
        reached.insert(copy);
  }
  return false;
}

bool rewrite(llvm::Function& function) {
  // These are the stores of a vector from one slot to another, or to the same one.
  std::vector<llvm::StoreInst*> copies;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    const auto* load = store == nullptr ? nullptr : llvm::dyn_cast<llvm::LoadInst>(store->getValueOperand());
    if (load != nullptr && load->getType()->isVectorTy() && slot_of(load) != nullptr && slot_of(store) != nullptr)
      copies.push_back(store);
  }
  std::vector<llvm::StoreInst*> stale = copies;
  std::erase_if(stale, [&](const llvm::StoreInst* store) { return !stores_back(store, copies); });
  // A shuffle that moves nothing keeps each element as it is, even one that is poison.
  for (llvm::StoreInst* store : stale) {
    llvm::Value* vector = store->getValueOperand();
    const int count = static_cast<int>(llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements());
    store->setOperand(0, llvm::IRBuilder<>(store).CreateShuffleVector(vector, llvm::to_vector(llvm::seq(0, count))));
  }
  return !stale.empty();
}

oracles::PassEdit edit() { return before_pass({}, "amdgpu-promote-alloca", rewrite).edit; }

/// Clang also runs the pass in the middle of its optimizer, where it can only be turned off.
bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  auto* optimizer = dynamic_cast<ShowsPassInputs*>(&oracle);
  oracles::Request without = request;
  const auto has_trigger = [](const oracles::ArtifactPtr& module) { return edit().before(*module) != nullptr; };
  if (optimizer == nullptr || !add_flag(without, "-disable-promote-alloca-to-vector") ||
      std::ranges::none_of(optimizer->inputs_of_pass(without, "amdgpu-promote-alloca-to-vector"), has_trigger))
    return false;
  request = std::move(without);
  return true;
}

} // namespace

/// `amdgpu-promote-alloca` takes a vector that is stored to a slot for the slot's value, though it may be a load from
/// that slot which the pass then deletes. This stores a copy of such a load instead.
oracles::Cure vector_stored_back() { return {.name = "vector-stored-back", .edit = edit(), .adjust = adjust}; }

} // namespace ravel::cures
