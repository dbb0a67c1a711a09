#include "ir/trace.h"

#include "support/assert.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ravel::ir {

std::optional<TraceMismatch> first_mismatch(std::span<const Trace> expected, std::span<const Trace> actual) {
  RAVEL_ASSERT(expected.size() == actual.size());
  for (uint32_t lane = 0; lane < expected.size(); ++lane) {
    const auto [wanted, got] = std::ranges::mismatch(expected[lane], actual[lane]);
    TraceMismatch mismatch{lane, static_cast<uint32_t>(wanted - expected[lane].begin())};
    if (wanted != expected[lane].end())
      mismatch.expected = *wanted;
    if (got != actual[lane].end())
      mismatch.actual = *got;
    if (mismatch.expected || mismatch.actual)
      return mismatch;
  }
  return std::nullopt;
}

std::string to_string(const TraceEntry& entry) {
  switch (entry.tag) {
  case Tag::Emit:
    return fmt::format("emit {}", entry.value);
  case Tag::Yield:
    return fmt::format("yield {}", entry.value);
  case Tag::Result:
    return fmt::format("result {}", entry.value);
  }
  // Wrong code can leave anything in the buffer.
  return fmt::format("(tag {}) {}", std::to_underlying(entry.tag), entry.value);
}

std::string to_string(const Trace& trace) {
  std::string text;
  for (const TraceEntry& entry : trace)
    text += (text.empty() ? "" : ", ") + to_string(entry);
  return text;
}

std::string to_string(const TraceMismatch& mismatch) {
  const auto show = [](const std::optional<TraceEntry>& entry) { return entry ? to_string(*entry) : "the end"; };
  return fmt::format("lane {}, entry {}: expected {}, got {}", mismatch.lane, mismatch.position,
                     show(mismatch.expected), show(mismatch.actual));
}

} // namespace ravel::ir
