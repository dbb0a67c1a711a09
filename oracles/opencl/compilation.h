#pragma once

#include "oracles/amdgpu/reference.h"
#include "oracles/opencl/clang.h"
#include "oracles/opencl/options.h"

namespace ravel::opencl {

/// The programs under test, and the emulator that runs their code.
struct Build {
  Clang clang;
  /// The LLVM beside that Clang, whose tools run the backend pass by pass for blames and cures.
  llvm_ir::Toolchain toolchain;
  amdgpu::Machine machine;
  /// Where other Clangs may lie.
  std::string optional_targets;
};

/// One request on its way through a build. The request and the build must outlive it. It runs Clang only once something
/// is asked of it.
class Compilation {
public:
  Compilation(Build& built, const oracles::Request& asked);
  Compilation(const Compilation&) = delete;

  Build& build;
  const oracles::Request& request;
  const Options options;
  /// What the kernel must do: for a case its traces, and for a file what the front end's IR does.
  const amdgpu::Reference reference;

  bool is_case() const { return request.input.format == oracles::Format::Case; }
  Unit unit(std::string_view source) const;
  /// Runs Clang with the request's options, as the target's work.
  oracles::OrOutcome<std::string> compile(const Unit& unit, Clang::Output output) const;
  /// Runs the front end alone, once for each source.
  const oracles::OrOutcome<std::string>& front_end(const std::string& source);
  /// Verifies a module, and runs it on the evaluator.
  oracles::Outcome evaluate(const oracles::Artifact& module) const;
  /// For a file: it passes if the front end's IR is valid, and defined for the launch.
  oracles::Outcome vet();

private:
  amdgpu::Reference file_reference();
  const oracles::OrOutcome<amdgpu::Reference>& reference_of_ir();

  std::map<std::string, oracles::OrOutcome<std::string>> front_ends_;
  /// For a file: the same request with the front end's IR as its input, and the reference that is made from that.
  oracles::Request ir_request_;
  std::optional<oracles::OrOutcome<amdgpu::Reference>> ir_reference_;
};

} // namespace ravel::opencl
