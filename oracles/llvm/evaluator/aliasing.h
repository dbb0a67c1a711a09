#pragma once

#include "oracles/llvm/evaluator/memory.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Metadata.h>

#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>

namespace ravel::llvm_ir {

/// The name of a promise that a run may have broken, as in `noalias`.
using Breach = std::optional<std::string_view>;

/// What an access says of the bytes that it touches.
struct Claim {
  llvm::AAMDNodes tags{};
  bool writes = false;
  /// Whether it says that the bytes never change.
  bool invariant = false;
  /// Whether it says that the run has not written them yet.
  bool unwritten = false;

  bool operator==(const Claim& other) const {
    return tags == other.tags && writes == other.writes && invariant == other.invariant && unwritten == other.unwritten;
  }
};

/// Checks `!tbaa`, `!alias.scope`, `!noalias`, `!invariant.load` and `!amdgpu.noclobber`. It remembers each byte's
/// claims for a whole run, so it also objects to two accesses that a scope's new instance would have told apart.
class Aliasing {
public:
  Aliasing(const llvm::Module& module, const Memory& memory);
  ~Aliasing();

  Breach access(ObjectId object, uint64_t offset, uint64_t size, Claim claim);
  /// Forgets the claims on an object whose life starts.
  void forget(ObjectId object) { claims_.erase(key(object)); }
  void forget_all() { claims_.clear(); }

  /// Lanes that run in step share their claims, except on their stacks.
  uint32_t lane = 0;

private:
  struct Analyses;

  uint64_t key(ObjectId object) const { return (memory_.is_common(object) ? 0 : uint64_t{lane} << 32) | index(object); }

  const Memory& memory_;
  /// This is null if the module makes no claim, so that nothing need be remembered.
  std::unique_ptr<Analyses> analyses_;
  std::unordered_map<uint64_t, std::unordered_map<uint64_t, llvm::SmallVector<Claim, 1>>> claims_;
};

/// What an instruction's metadata and address space say of its access.
Claim claim_of(const llvm::Instruction& instruction, bool writes);

} // namespace ravel::llvm_ir
