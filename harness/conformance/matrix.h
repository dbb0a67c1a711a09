#pragma once

#include "harness/workers/job.h"
#include "support/files.h"

namespace ravel::harness::conformance {

constexpr int64_t matrix_format_version = 1;
/// The graphs stop at this size, since a run holds all its cases in memory. `ravel fuzz --exhaustive` goes further.
constexpr uint32_t max_graph_blocks = 5;

/// A configuration, and what is checked in it.
struct Row {
  ir::OracleChoice choice;
  /// Patterns for the names of written cases.
  std::vector<std::string> cases{"*"};
  /// All graphs of up to this many blocks are checked: `graphs` without yields, and `yield_graphs` with them.
  uint32_t graphs = 0;
  uint32_t yield_graphs = 0;
};

/// Reads the format of docs/conformance.md. An oracle that it leaves out gets a row with its default settings, and one
/// for each other route.
Result<std::vector<Row>> read_matrix(const Path& file, Registry registry);

/// Returns an error that names an unknown oracle, setting or value. The settings of an oracle that this build lacks
/// cannot be checked.
Result<> check_choice(Registry registry, const ir::OracleChoice& choice);

} // namespace ravel::harness::conformance
