#pragma once

#include "harness/commands/loaded.h"

namespace ravel::harness {

/// As `load`, but it also takes a fuzzer's input, and a log that holds a case which a fuzz target printed.
///
/// An input means something only to its target. That is the binary of `--fuzzer`, or else the one whose name is in the
/// file's path, or else that of the one `--oracle`.
Result<Loaded> load_with_fuzzer_inputs(const Path& path, const OracleOptions& options, Registry registry);

} // namespace ravel::harness
