#pragma once

#include "oracles/llvm/coro/machine.h"
#include "oracles/llvm/coro/script.h"
#include "oracles/llvm/toolchain/codegen.h"

namespace ravel::coro {

llvm_ir::Codegen codegen_for(const Machine& machine, uint32_t level);
/// The words that link `objects` into the static program `output`.
std::vector<std::string> link_command(const Machine& machine, std::span<const std::string> objects,
                                      const std::string& output);

/// Links objects for one machine with the runtime, and runs them in a child process.
class Native {
public:
  /// The outcome is a skip if this computer cannot build or run that machine's programs. That is tried on a program of
  /// the runtime alone.
  static oracles::OrOutcome<Native> open(const Machine& machine);

  oracles::Outcome run(std::string_view object, const Script& script) const;
  /// Links and runs a module without coroutines, which the linked LLVM compiles with no optimisation.
  oracles::Outcome run_unoptimised(std::string module, const Script& script) const;

private:
  Native(const Machine& machine, std::string runtime) : machine_(&machine), runtime_(std::move(runtime)) {}

  const Machine* machine_;
  /// The runtime, as an object file.
  std::string runtime_;
};

} // namespace ravel::coro
