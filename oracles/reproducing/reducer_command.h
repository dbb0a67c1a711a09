#pragma once

// How to start the reducer that a file's own project has: `llvm-reduce` or `spirv-reduce`.

#include "oracles/oracle.h"

namespace ravel::oracles {

struct ReducerOptions {
  /// The build that the file fails on, whose reducer is used.
  Tools tools;
  Release release;
  /// An empty folder for the reducer's files.
  Path folder;
  /// The script that says whether a candidate is to be kept.
  Path test;
  /// How many candidates the reducer may offer at once.
  uint32_t jobs = 1;
  /// Whether the reducer is limited to those of its passes that only remove code, and leave attributes and types alone.
  bool only_removes = false;
};

struct ReducerCommand {
  std::vector<std::string> words;
  /// Where the reducer leaves its result, and the format of that result and of each candidate.
  Path output;
  Format format = Format::LlvmText;
};

/// Writes the file into the folder. There is no command for a format that has no reducer.
Result<std::optional<ReducerCommand>> reducer_command(const InputFile& file, const ReducerOptions& options);
/// Why a reducer did not succeed.
Error reducer_failure(const std::string& tool, const Finished& finished);

} // namespace ravel::oracles
