#pragma once

#include "oracles/spirv/evaluator/judge.h"

namespace ravel::vulkan {

/// As much of AmberScript as Ravel writes: one compute shader in SPIR-V assembly, and buffers of words.
struct AmberScript {
  /// An `EXPECT` of some words.
  struct Expectation {
    size_t line = 0;
    /// A position among the run's buffers.
    size_t buffer = 0;
    size_t first_word = 0;
    std::vector<uint32_t> words;
    uint32_t tolerance = 0;
  };
  struct Run {
    spirv::ShaderRun dispatch;
    std::vector<Expectation> expectations;
  };

  /// The shader's text, in which each line has the number that it has in the script.
  std::string shader;
  std::string environment;
  std::vector<Run> runs;
};

/// The error names the file and the line. Whatever else Amber would take is an error too.
Result<AmberScript> read_amber(std::string_view text, std::string_view file_name);

} // namespace ravel::vulkan
