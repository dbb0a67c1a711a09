#pragma once

#include "oracles/amdgpu/arguments.h"

#include <unordered_map>

namespace ravel::amdgpu {

/// The lane that answers for each byte: the last to write it, or else the first to read it.
class Owners {
public:
  void observe(const llvm_ir::Access& access) {
    for (uint32_t n = 0; n < access.size; ++n) {
      uint32_t& owner = lanes_.try_emplace(key(access.buffer, access.offset + n), access.lane).first->second;
      if (access.writes)
        owner = access.lane;
    }
  }

  std::optional<uint32_t> lane(uint32_t buffer, uint32_t offset) const {
    const auto found = lanes_.find(key(buffer, offset));
    return found == lanes_.end() ? std::nullopt : std::optional(found->second);
  }

private:
  static uint64_t key(uint32_t buffer, uint32_t offset) { return (uint64_t{buffer} << 32) | offset; }

  std::unordered_map<uint64_t, uint32_t> lanes_;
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

/// Evaluates a user's own IR. Calls that it leaves undefined or open, or that race, are dropped, so long as one is
/// left.
oracles::OrOutcome<Expectations> find_expectations(const oracles::Artifact& module, const Calls& calls);

/// Adds the settings that repeat the call.
oracles::Outcome of_call(oracles::Outcome outcome, const Call& call);

} // namespace ravel::amdgpu
