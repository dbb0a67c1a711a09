#pragma once

#include "oracles/oracle.h"
#include "oracles/radv/chips.h"
#include "oracles/spirv/evaluator/interface.h"
#include "support/paused_tool.h"

namespace ravel::radv {

/// What a shader is compiled for.
struct Options {
  const Family* family = nullptr;
  uint32_t wave_lanes = 64;
  /// Whether ACO checks its own IR and its allocation of registers.
  bool validates = false;
  bool schedules = true;
  /// Whether ACO waits for each access at once.
  bool forces_waits = false;

  auto operator<=>(const Options&) const = default;
};

/// One build of RADV, which compiles with no GPU, in programs of its own.
class Driver {
public:
  static std::vector<oracles::ToolSpec> tool_specs();
  /// Opens the build that `--icd` names, or else the one from `scripts/get radv`, or else the system's.
  static oracles::OrUnavailable<std::unique_ptr<Driver>> open(const oracles::Tools& tools);

  /// Mesa's version number, as in `26.2.6`.
  const std::string& version() const { return version_; }
  CodeFiles code() const;
  /// Refuses a chip that this build does not know.
  Result<> knows(const Family& family);
  bool can_validate();
  /// Whether it has maximal reconvergence.
  bool reconverges() const { return reconverges_; }

  /// The environment variables, each as `NAME=VALUE`, that make RADV compile with these options in any program. The
  /// family must be known.
  std::vector<std::string> environment(const Options& options);
  /// The library that stands in for a GPU's kernel driver. The path is empty if the build needs none.
  const Path& shim() const { return shim_; }

  /// What the compiler's program prints for a module.
  oracles::OrOutcome<std::string> compile(const std::string& module, const spirv::Interface& interface,
                                          const Options& options);

private:
  struct Compiler {
    uint32_t runs = 0;
    std::unique_ptr<PausedTool> paused;
    bool cannot_pause = false;
  };

  std::vector<std::string> command() const;
  std::vector<std::string> environment_for(std::string_view chip) const;
  /// What the compiler's program prints about the device that stands for a chip of this name.
  Result<std::string> describe(std::string_view chip) const;

  Descriptor program_ = Descriptor::in_memory();
  Path library_;
  Path shim_;
  std::string version_;
  bool reconverges_ = false;
  std::optional<bool> can_validate_;
  /// What this build calls each chip that has been asked about.
  std::map<const Family*, Result<std::string>> names_;
  std::map<Options, Compiler> compilers_;
};

} // namespace ravel::radv
