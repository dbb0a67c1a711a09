#pragma once

#include "oracles/iree/returned.h"
#include "oracles/oracle.h"
#include "oracles/release.h"
#include "support/files.h"
#include "support/launcher.h"

namespace ravel::iree {

/// IREE's own programs, in one folder.
class Toolchain {
public:
  /// Opens the tools in the user's folder, or else in the one that `scripts/get iree` makes.
  static oracles::OrUnavailable<Toolchain> open(const oracles::Tools& tools);

  std::string version() const { return "IREE " + number_; }
  oracles::Release release() const { return {"IREE", number_}; }
  CodeFiles code() const;
  const Path& folder() const { return folder_; }

  enum class Output : uint8_t {
    /// The bytes of a `.vmfb` file.
    Binary,
    /// The optimised module as text, with its registers and liveness.
    Annotated,
  };
  /// Compiles a module in the `vm` dialect. A module that IREE does not take as valid is `internal`.
  OrOutcome<std::string> compile(const std::string& mlir, Output output = Output::Binary) const;

  /// Runs an export as iree-run-module does by itself.
  OrOutcome<Returned> run(const std::string& module, std::string_view function, uint32_t cpu_seconds) const;
  /// Runs an export through the resumer. The outcome is `undecided` if the resumer does not work with this build of
  /// IREE.
  OrOutcome<Returned> run_resuming(const std::string& module, std::string_view function, uint32_t cpu_seconds);

private:
  explicit Toolchain(Path folder) : folder_(std::move(folder)) {}
  OrOutcome<Finished> run_tool(Command command) const;
  OrOutcome<Returned> run_module(const std::string& module, std::span<const std::string> arguments,
                                 uint32_t cpu_seconds) const;
  OrOutcome<Returned> run_through(std::string_view resumer, const std::string& module, std::string_view function,
                                  uint32_t cpu_seconds) const;
  OrOutcome<std::string> working_resumer() const;

  Path folder_;
  std::unique_ptr<Launcher> launcher_ = std::make_unique<Launcher>();
  std::string number_;
  /// The resumer's library, which is built when it is first needed.
  std::optional<OrOutcome<std::string>> resumer_;
};

} // namespace ravel::iree
