#pragma once

#include "oracles/oracle.h"
#include "support/files.h"

namespace ravel::iree {

using oracles::OrOutcome;

/// IREE's own programs, in one folder.
class Toolchain {
public:
  /// The user's folder, or else the one that `scripts/get iree` makes.
  static Result<Toolchain> open(const oracles::Tools& tools);

  const std::string& version() const { return version_; }

  /// From the `vm` dialect to the bytes of a `.vmfb` file. A module that IREE does not take as valid is `internal`.
  OrOutcome<std::string> compile(const std::string& mlir) const;

  /// Changes the opcode of each `vm.yield` in a compiled module to that of `vm.br`, which has the same operands.
  ///
  /// IREE's tools cannot run a yield. They call `iree_vm_invoke`, and there `iree_vm_resume_invoke` returns at once for
  /// as long as the invocation's status is DEFERRED. Only a wait clears that status, so a plain yield spins for ever.
  /// This way all that the compiler made of a yield still runs: its moves, its discards and the calls round it.
  OrOutcome<std::string> yields_to_branches(std::string module) const;

  /// The list of `i64` that an export returns.
  OrOutcome<std::vector<uint64_t>> run(const std::string& module, std::string_view function,
                                       uint32_t cpu_seconds) const;

private:
  explicit Toolchain(Path folder) : folder_(std::move(folder)) {}
  OrOutcome<Finished> run_tool(Command command) const;

  Path folder_;
  std::string version_;
};

} // namespace ravel::iree
