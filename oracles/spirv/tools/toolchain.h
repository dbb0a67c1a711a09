#pragma once

#include "oracles/outcome.h"
#include "oracles/release.h"
#include "support/identity.h"
#include "support/launcher.h"

#include <vector>

// SPIRV-Tools. Modules are passed as the bytes of a `.spv` file, and environments by the names that `--target-env`
// takes, such as `vulkan1.2` and `spv1.6`.

namespace ravel::spirv {

std::string bytes_of(std::span<const uint32_t> words);

/// The N of a module of SPIR-V 1.N.
uint32_t minor_version_of(std::string_view module);
/// The oldest Vulkan environment that takes a module of this one's version.
std::string vulkan_environment(std::string_view module);
std::string vulkan_environment(uint32_t minor_version);
/// The environment of this module's version that has only SPIR-V's own rules.
std::string universal_environment(std::string_view module);

/// Disassembles with the linked library. With `names`, ids are named after their OpName, type or value.
Result<std::string> disassemble(std::string_view module, bool names = true);

/// Why the validator rejects a module.
struct Complaint {
  /// The complaint in one line.
  std::string message;
  /// All that the validator said.
  std::string detail;
  /// Whether it is about a rule of control flow, which the in-tree validator has too.
  bool control_flow = false;
};

/// The linked library, or the programs of a user's build.
class Toolchain {
public:
  /// The linked library.
  Toolchain();
  /// Opens the programs in a folder, or the linked library if `folder` is empty.
  static Result<Toolchain> open(const std::string& folder);

  bool linked() const { return folder_.empty(); }
  /// The project and its version, as in `SPIRV-Tools 2023.1`.
  std::string version() const { return "SPIRV-Tools " + number_; }
  oracles::Release release() const { return {"SPIRV-Tools", number_}; }
  /// The path of one of this build's programs. For the linked library it is only the program's name.
  std::string program(std::string_view name) const;
  /// Where its programs lie.
  std::string tool_folder() const;
  /// The linked library, or that program with its libraries.
  CodeFiles code(std::string_view name) const;

  /// Whether this build knows SPV_KHR_maximal_reconvergence. If the linked library does not, it still assembles,
  /// disassembles and validates all the rest of such a module.
  bool knows_maximal_reconvergence() const;

  /// Ids that are numbers in the text keep those numbers. The error starts with `name:line:column:` where it can.
  Result<std::string> assemble(std::string_view text, const std::string& environment,
                               std::string_view name = "<text>") const;
  /// The validator's complaint, which is absent if the module is valid. An error is a crash or a hang of the program.
  oracles::OrOutcome<std::optional<Complaint>> validate(std::string_view module, const std::string& environment) const;
  /// Runs spirv-opt's flags, such as `-O` and `--merge-return`, on a module that it does not validate first. A pass
  /// that declines the module with a message is a skip.
  oracles::OrOutcome<std::string> optimize(std::string_view module, std::span<const std::string> flags,
                                           const std::string& environment) const;
  /// The flags of the passes that one flag, such as `-O`, stands for. The error says that there is no such flag.
  Result<std::vector<std::string>> passes_of(const std::string& flag) const;

private:
  oracles::OrOutcome<Finished> run_tool(Command command) const;

  std::string folder_;
  std::shared_ptr<Launcher> launcher_ = std::make_shared<Launcher>();
  std::string number_;
};

} // namespace ravel::spirv
