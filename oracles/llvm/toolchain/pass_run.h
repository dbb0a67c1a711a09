#pragma once

#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/toolchain.h"

namespace ravel::llvm_ir {

/// A list of passes in one run of a folder's `opt`, with the module as it stood after each.
///
/// `opt` verifies after every pass, and prints the module after those that are watched. If another module is asked for,
/// as when a failure needs its blame, `opt` runs once more and prints them all. A wrapper may hide or alter what `opt`
/// prints, and then each module comes from a run of the passes up to it.
class PassRun {
public:
  struct Step {
    /// One item of a pipeline.
    std::string pass;
    /// Whether its output will be looked at even if nothing fails.
    bool watched = false;
  };

  /// The pipeline of `options` is ignored. The toolchain must outlive the run.
  PassRun(const Toolchain& toolchain, std::string source, std::vector<Step> steps, Passes options);

  const std::string& source() const { return source_; }
  /// Whether `opt` came through a step with a valid module, given that it came through those before.
  oracles::OrOutcome<void> completes(size_t step);
  /// The module after a step that completes.
  oracles::OrOutcome<std::shared_ptr<const ModuleArtifact>> after(size_t step);
  /// Whether the steps up to this one have kept a `LoopInfo` that differs from one made afresh.
  bool has_stale_loops(size_t step) const;

private:
  oracles::OrOutcome<Finished> run(size_t count, std::span<const size_t> printed, std::string_view more = {}) const;
  void run_whole(bool print_all);
  oracles::OrOutcome<void> run_prefix(size_t step);
  void keep(size_t step, std::string_view text);

  const Toolchain& toolchain_;
  std::string source_;
  std::vector<Step> steps_;
  Passes options_;
  /// The module after each step. An entry is null if that module is not known.
  std::vector<std::shared_ptr<const ModuleArtifact>> modules_;
  /// How many steps are known to complete.
  size_t completed_ = 0;
  /// How the first run of all the steps failed, and the step that it failed in, if the printed modules show that.
  std::optional<oracles::Outcome> failure_;
  std::optional<size_t> failed_step_;
  /// Whether there is nothing more to learn by printing every module.
  bool printed_all_ = false;
};

} // namespace ravel::llvm_ir
