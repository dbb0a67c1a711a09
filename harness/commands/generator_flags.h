#pragma once

#include "fuzzers/generators/generate.h"
#include "harness/commands/command.h"

namespace ravel::harness {

/// The options of `gen` and `fuzz` that steer the generator.
class GeneratorFlags {
public:
  /// Returns the options in `own`, followed by this class's.
  std::vector<Option> after(std::vector<Option> own);
  Result<fuzzers::GeneratorOptions> parse() const;

private:
  std::optional<uint64_t> blocks_;
  std::optional<uint64_t> lanes_;
  std::string family_;
  std::vector<std::string> avoid_;
};

/// A line for each option of `GeneratorFlags` that is set.
std::vector<std::string> describe(const fuzzers::GeneratorOptions& options);

} // namespace ravel::harness
