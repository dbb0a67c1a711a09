#pragma once

#include "oracles/amdgpu/arguments.h"

#include <unordered_map>

namespace ravel::amdgpu {

/// The lane that is responsible for each byte: the last to write it, or else the first to read it.
class Owners {
public:
  void observe(const llvm_ir::Access& access) { accesses_.push_back(access); }
  std::optional<uint32_t> lane(uint32_t buffer, uint32_t offset) const;

private:
  /// Only a failure asks for a byte's lane, so the accesses are not sorted into bytes until then.
  mutable std::vector<llvm_ir::Access> accesses_;
  mutable std::unordered_map<uint64_t, uint32_t> lanes_;
};

/// A call that is defined and has no race, with its result. Bytes that the IR leaves open are not compared.
struct Expectation {
  Call call;
  llvm_ir::KernelResult result;
  Owners accesses;
};

struct Expectations {
  /// There is at least one.
  std::vector<Expectation> settled;
  /// The verdict if the compiled code gets all those calls right. A pass has its coverage.
  oracles::Outcome if_all_agree;
};

/// Chooses calls by evaluating a user's own IR. Calls that it leaves undefined or open, or that race, are dropped, and
/// the error says why if none is left.
oracles::OrOutcome<Expectations> find_expectations(const oracles::Artifact& module, const Calls& calls);

/// Adds to an outcome the settings that repeat the call.
oracles::Outcome of_call(oracles::Outcome outcome, const Call& call);

} // namespace ravel::amdgpu
