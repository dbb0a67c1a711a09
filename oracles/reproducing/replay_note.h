#pragma once

// A reproducer ends with comments that let `ravel check` replay it from the file alone. docs/findings.md has the
// format.

#include "oracles/input_file.h"
#include "support/result.h"

namespace ravel::oracles {

struct ReplayNote {
  ir::OracleChoice choice;
  /// The case that the file's code was emitted for. A note that is read from a file has no case if the file's code has
  /// been edited.
  std::optional<ir::Case> subject;
};

/// The comments for the end of a text.
std::string print(const ReplayNote& note, std::string_view text, Format format);
/// The note in a file of text, if it has one. The error names the file and the line.
Result<std::optional<ReplayNote>> read_replay_note(const InputFile& file);

} // namespace ravel::oracles
