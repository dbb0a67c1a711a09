#pragma once

#include "oracles/spirv/evaluator/interface.h"
#include "oracles/spirv/samples/given.h"

#include <set>

// The inputs on which a user's shader is checked, and what the evaluator makes of each.
//
// A sample is sure if the shader has one result on it. Only a sure sample can fail. On a sample that is in doubt, a
// target still passes if it gives the evaluator's result, which is one of the right ones.

namespace ravel::spirv {

/// What is known of the subgroups of whatever is to be compared with the samples.
struct Subgrouping {
  /// A driver chooses its own subgroups, and is given no race. A tool's output runs on the evaluator.
  bool is_driver = false;
  uint32_t size = 32;
  /// Whether a driver promises that size, and fills its subgroups.
  bool is_promised = false;
};

struct Sample {
  /// The run has all the shader's resources.
  ShaderRun run;
  /// The settings `groups` and `buffers` that repeat the run.
  oracles::Settings settings;
  Evaluation expected;
  /// Why another result may be right too.
  std::optional<oracles::Outcome> doubt;
  bool has_race = false;
  uint32_t subgroup_size = 32;
  std::set<Id> blocks;

  /// The dispatch that gave `expected`.
  Dispatch dispatch() const;
  /// Compares what a driver has left in the run's buffers.
  oracles::Outcome compare(std::span<const std::vector<uint32_t>> actual) const;
  /// Gives each word that is surely wrong its expected bits.
  void correct(std::span<std::vector<uint32_t>> actual) const;
};

class Samples {
public:
  /// Makes up what is not given, for a valid module. The result depends on nothing but the arguments.
  static Samples find(const Module& module, const Given& given, const Subgrouping& subgrouping = {});

  /// This is absent if the evaluator cannot read the module.
  const std::optional<Interface>& interface() const { return interface_; }
  std::span<const Sample> all() const { return samples_; }
  /// Adds the samples for another given run of the same module.
  void append(Samples others);

  /// The first failure of a sure sample, with the settings that repeat it. Otherwise a pass, with its coverage, if a
  /// sample with an effect passes and none is undecided. For a driver, it is enough that fewer samples are undecided
  /// than pass with an effect.
  oracles::Outcome judge(const std::function<oracles::Outcome(const Sample&)>& compare) const;
  /// Like `judge`, for a valid module that a tool has made from this one.
  oracles::Outcome judge_module(const Module& module) const;

  /// The verdict if no sample shows anything.
  const oracles::Outcome& lack() const { return lack_; }
  /// Whether the user has given every buffer, and so is responsible for what the run shows.
  bool is_given() const { return is_given_; }
  /// The made-up sample that `judge` named in a failure, or null.
  const Sample* named_in(const oracles::Outcome& failure) const;
  /// The sample that `named_in` gives, or else the first sample. It is null if there is none.
  const Sample* behind(const oracles::Outcome& failure) const;
  /// Buffers that fit the shader, even if it is not defined on them.
  const ShaderRun& any_run() const { return samples_.empty() ? first_tried_ : samples_.front().run; }

private:
  std::optional<Interface> interface_;
  std::vector<Sample> samples_;
  ShaderRun first_tried_;
  bool is_given_ = false;
  bool is_for_driver_ = false;
  uint32_t blocks_ = 0;
  oracles::Outcome lack_ = oracles::undecided("the shader has no input");
};

/// The run whose settings `Samples::judge` has put in a failure, for a reproducer that lacks those samples.
std::optional<Given> run_behind(const oracles::Outcome& failure);

/// Bindings are limited because a pipeline's layout has a place for each binding up to its highest.
constexpr uint32_t max_binding = 4095;
/// Skips a shader that Ravel cannot give to a driver.
oracles::OrOutcome<void> check_dispatchable(const Interface& interface);

} // namespace ravel::spirv
