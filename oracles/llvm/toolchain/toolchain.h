#pragma once

#include "oracles/artifact.h"
#include "oracles/outcome.h"
#include "oracles/release.h"
#include "oracles/unavailable.h"
#include "support/identity.h"

#include <functional>
#include <span>

namespace ravel::llvm_ir {

struct Target {
  std::string triple;
  std::string cpu;
  /// The target features, as in `+wavefrontsize64,-xnack`.
  std::string features;

  auto operator<=>(const Target&) const = default;
};

struct Passes {
  /// The pipeline, as `opt -passes=` reads it.
  std::string pipeline;
  /// If this is left out, the passes see the target of the module's own triple, as under `opt`. If it is given, its
  /// processor and features are stamped on each function that names none, as `opt -mcpu` does.
  std::optional<Target> target;
  /// Whether to verify after every pass rather than once at the end.
  bool verify_each = false;
};

/// One build of LLVM: the library that Ravel links, or a folder of the user's programs. Modules travel as artifacts
/// of LLVM text or bitcode. The linked library's fatal errors end the process.
///
/// A version number cannot place a build of the main branch, or one with few targets. So whatever a build may lack is
/// found by trying it, with one of the `admit` functions.
class Toolchain {
public:
  /// The linked library.
  Toolchain();
  /// Opens the programs in a folder, or the linked library if `folder` is empty.
  static Result<Toolchain> open(const std::string& folder);

  /// The same build, whose `opt` loads these libraries of passes and no others.
  Toolchain with_plugins(std::vector<std::string> libraries) const;

  bool linked() const { return folder_.empty(); }
  /// The project and its version, as in `LLVM 22.1.8`.
  std::string version() const { return "LLVM " + number_; }
  oracles::Release release() const { return {"LLVM", number_}; }
  /// The linked library, or the programs that Ravel runs with their libraries.
  CodeFiles code() const;

  /// Refuses a file that this build cannot parse or verify, with LLVM's own message. A target takes the place of the
  /// file's own triple. A build that dies on the file is broken.
  oracles::OrUnavailable<void> admit(const oracles::Artifact& module, std::string_view file_name,
                                     const std::optional<Target>& target = {}) const;
  /// Refuses a pipeline that this build cannot parse, or a target that it lacks.
  Result<> admit(const Passes& passes) const;
  /// Refuses a build whose program of that name does not run.
  Result<> admit_program(std::string_view tool) const;
  /// Asks a question about this build only the first time that its key comes up.
  Result<> ask_once(std::string key, const std::function<Result<>()>& ask) const;

  /// Runs LLVM's verifier. The outcome is `pass`, or `invalid-output` with the verifier's message.
  oracles::Outcome verify(const oracles::Artifact& module) const;
  /// Runs the passes, and verifies their output. The linked library renames the activity for each pass.
  oracles::OrOutcome<oracles::ArtifactPtr> run(oracles::ArtifactPtr module, const Passes& passes) const;
  /// Links modules as `llvm-link` does.
  oracles::OrOutcome<oracles::ArtifactPtr> link(std::span<const oracles::Artifact* const> modules) const;

  /// The words that start `opt`, `llc` or another tool of this build, with the flags that it needs to read Ravel's
  /// IR. For the linked library they are only for showing.
  std::vector<std::string> command(std::string_view tool) const;
  /// The words of the `opt` command that does what `run` does, from standard input to standard output.
  std::vector<std::string> command(const Passes& passes) const;

  /// The folders of this build's programs. Those of the linked release come after them, for a build that lacks such
  /// helpers as FileCheck.
  std::vector<std::string> tool_folders() const;

  /// Runs a tool, in the time that the current check has left. It is `undecided` if the tool cannot be started.
  oracles::OrOutcome<Finished> launch(Command command) const;
  /// Runs a tool that must succeed.
  oracles::OrOutcome<Finished> run_tool(Command command) const;
  /// Runs a tool on an empty module, once. It is refused only if the tool says that it does not know one of the words,
  /// and not if the tool crashes.
  Result<> admit_command(const std::vector<std::string>& words) const;

private:
  struct Shared;

  std::string folder_;
  std::string number_;
  /// The flags that every tool needs in order to read Ravel's IR.
  std::vector<std::string> flags_;
  std::vector<std::string> plugins_;
  std::shared_ptr<Shared> shared_;
};

/// The failure for what a verifier said.
oracles::Outcome invalid_module(std::string_view complaints);

/// The crash, hang or invalid output of an LLVM tool that did not succeed.
oracles::Outcome llvm_tool_failure(const Finished& finished);

} // namespace ravel::llvm_ir
