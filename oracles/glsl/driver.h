#pragma once

#include "oracles/spirv/evaluator/judge.h"

namespace ravel::glsl {

/// The settings `device`, `chip` and `wave`.
std::vector<oracles::SettingSpec> driver_settings();

/// What compiles and runs a shader's module: the oracle `vulkan` or `radv`, from the point in its plan where it has a
/// module.
class Driver {
public:
  /// The name of the driver's oracle. It is empty if the settings and the tools leave the module to the evaluator.
  static std::string chosen(const oracles::Settings& settings, const oracles::Tools& tools);
  static Result<std::unique_ptr<Driver>> open(const std::string& name, const oracles::Tools& tools);

  Driver(oracles::OracleInfo info, std::unique_ptr<oracles::Oracle> oracle)
      : info_(std::move(info)), oracle_(std::move(oracle)) {}

  // All settings here are those of the `glsl` oracle.

  /// Refuses a device or a chip that is not there. After this has succeeded, `oracle` knows its version.
  Result<> choose(const oracles::Settings& settings);
  const oracles::Oracle& oracle() const { return *oracle_; }
  /// The given limits, narrowed by the driver's own.
  ir::Limits narrowed(ir::Limits limits, const oracles::Settings& settings) const;
  /// Draws the version of SPIR-V, if the driver does not take them all.
  oracles::Settings draw(Choices& choices, oracles::Settings given) const;

  /// Appends the driver's steps to a case's plan, whose stages so far give a module that is known to be right.
  oracles::OrOutcome<void> end_plan(oracles::Plan& plan, const oracles::Request& request);

  // These functions take a valid module that need not come from a case.
  Result<> admit(const oracles::Request& module);
  oracles::Outcome check(const oracles::Request& module);
  oracles::OrOutcome<oracles::Reproducer> reproducer(const oracles::Request& module,
                                                     const oracles::Circumstances& asked);

  /// What a failure of the driver is blamed on.
  std::string blame() const { return info_.name == "radv" ? "radv" : "driver"; }

private:
  oracles::Settings translated(const oracles::Settings& settings) const;
  oracles::Request translated(const oracles::Request& request) const;

  oracles::OracleInfo info_;
  std::unique_ptr<oracles::Oracle> oracle_;
};

} // namespace ravel::glsl
