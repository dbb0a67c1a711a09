#pragma once

#include "oracles/amdgpu/arguments.h"

#include <unordered_map>

namespace ravel::amdgpu {

/// The lane that answers for each byte: the last to write it, or else the first to read it.
class Owners {
public:
  void observe(const llvm_ir::Access& access) { accesses_.push_back(access); }
  std::optional<uint32_t> lane(uint32_t buffer, uint32_t offset) const;

private:
  /// Only a failure asks, so the accesses are sorted into bytes no sooner.
  mutable std::vector<llvm_ir::Access> accesses_;
  mutable std::unordered_map<uint64_t, uint32_t> lanes_;
};

/// A call whose result the IR settles.
struct Expectation {
  Call call;
  llvm_ir::KernelResult result;
  Owners accesses;
};

struct Expectations {
  /// At least one.
  std::vector<Expectation> settled;
  /// The verdict if the compiled code gets them all right. A pass has its coverage.
  oracles::Outcome if_all_agree;
};

/// Chooses calls by evaluating a user's own IR. Calls that it leaves undefined or open, or that race, are dropped, and
/// the error says why if none is left.
oracles::OrOutcome<Expectations> find_expectations(const oracles::Artifact& module, const Calls& calls);

/// Adds the settings that repeat the call.
oracles::Outcome of_call(oracles::Outcome outcome, const Call& call);

} // namespace ravel::amdgpu
