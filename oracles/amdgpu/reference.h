#pragma once

#include "oracles/amdgpu/evidence/story.h"
#include "oracles/amdgpu/loader/machine.h"
#include "oracles/oracle.h"

namespace ravel::amdgpu {

/// One call of a kernel, with what it must leave in its buffers.
struct Sample {
  struct Argument {
    bool is_buffer = false;
    /// A buffer's contents, or any other argument's value.
    std::string bytes;
    /// What a buffer must hold after the call, in the bytes that the IR determines.
    std::string expected;
    std::vector<bool> settled;
  };

  std::string kernel;
  ir::Launch launch;
  std::vector<Argument> arguments;
};

/// What a kernel must do, as a judge of each form that it takes on its way through LLVM.
struct Reference {
  /// Judges a module of IR.
  oracles::Judge evaluate;
  /// Judges the bytes of a code object. Only a run that is `logged` reaches the request's log.
  std::function<oracles::Outcome(const std::string& object, bool logged)> execute;
  /// The launch and the arguments, in lines for a reproducer's comment.
  std::function<std::string()> describe;
  /// Optional. The dispatch that a code object gets wrong.
  std::function<std::optional<Trial>(const std::string& object)> failing_trial;
  /// Optional. The call that a code object gets wrong, or else the first.
  std::function<std::optional<Sample>(const std::string& object)> sample;
};

// The request, the machine and the kernel's name must outlive the references that these functions make.

/// A reference by which the kernel that is emitted for a case must leave the case's reference traces.
Reference case_reference(const oracles::Request& request, Machine& machine, const Chip& chip, std::string_view kernel);
/// A reference by which a user's kernel must leave in its buffers what the IR evaluator leaves there.
oracles::OrOutcome<Reference> user_reference(const oracles::Request& request, Machine& machine, const Chip& chip);

} // namespace ravel::amdgpu
