#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ravel::ir {

/// The numbers are those that targets write to the trace buffer.
enum class Tag : uint32_t { Emit = 1, Yield = 2, Result = 3 };

struct TraceEntry {
  Tag tag = Tag::Emit;
  /// The value's bits, zero-extended.
  uint64_t value = 0;

  bool operator==(const TraceEntry&) const = default;
};

/// All that can be observed of one lane. It ends with the result.
using Trace = std::vector<TraceEntry>;

/// The first place where two sets of traces differ. An entry is absent where its trace has ended.
struct TraceMismatch {
  uint32_t lane = 0;
  uint32_t position = 0;
  std::optional<TraceEntry> expected;
  std::optional<TraceEntry> actual;
};

/// Both arguments hold one trace for each lane.
std::optional<TraceMismatch> first_mismatch(std::span<const Trace> expected, std::span<const Trace> actual);

/// The entry as text, as in `emit 7`.
std::string to_string(const TraceEntry& entry);
/// The trace as text, as in `emit 7, yield 1, result 0`.
std::string to_string(const Trace& trace);
std::string to_string(const TraceMismatch& mismatch);

} // namespace ravel::ir
