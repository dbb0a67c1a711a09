#pragma once

#include "ir/case.h"

#include <span>
#include <string>

namespace ravel::iree {

/// All that the emitter may vary.
struct EmitOptions {
  /// Whether IREE may inline the case's functions. Even then it may not inline those that are recursive or would add
  /// much code.
  bool inlining = false;
  /// Whether calls that may yield are `vm.call.yieldable`. Otherwise they are `vm.call`, which IREE converts.
  bool yieldable_calls = false;
  /// Whether constants go through `vm.optimization_barrier`, so that IREE cannot fold them.
  bool opaque_constants = false;
  /// Whether a switch is a `vm.br_table`. Otherwise it is a chain of `vm.cond_br`.
  bool branch_tables = false;
  /// Whether the exported function is also a public symbol.
  bool public_export = false;
};

struct Member {
  /// The case must be valid, with no op that only the pipeline's output holds.
  const ir::Case* subject;
  EmitOptions options;
};

/// A module in IREE's `vm` dialect, with one export for each case. The export runs the lanes in turn, and returns a
/// `!vm.list<i64>` with a tag and a value for each entry of their traces. With one lane and only a result, it returns
/// that tag and value themselves.
std::string emit_module(std::span<const Member> members);
std::string export_name(size_t member);

/// The list that an export should return.
std::vector<uint64_t> flatten(std::span<const ir::Trace> traces);
/// Splits whatever an export returned into this many traces, after each result. Any surplus goes to the last.
std::vector<ir::Trace> split_traces(std::span<const uint64_t> list, uint32_t lanes);

} // namespace ravel::iree
