#pragma once

#include "ir/case.h"
#include "ir/limits.h"

#include <algorithm>

namespace ravel::pipeline {

// The two buffers of 32-bit words through which compiled code meets the harness, the same on every target.
//
// Input: the uniform words, then each lane's row. If the program has global memory, each lane's follows,
// and then each group's shared memory, if that is global. Code writes only to those two parts.
// Trace: zeroed, with a slice for each lane. Word 0 of a slice holds the lane's number of entries by the time that
// it ends. Entry n is the three words from 1 + 3 * (n mod max_trace_entries): tag, low half, high half. The modulo
// keeps wrong code inside its slice.

constexpr uint32_t trace_entry_words = 3;
constexpr uint32_t trace_slice_words = 1 + (trace_entry_words * ir::max_trace_entries);

/// The input buffer's contents before a run. It is never empty, since no API binds an empty buffer.
std::vector<uint32_t> input_buffer(const ir::Case& subject);

/// Where the lanes' global memories lie in the input buffer, in words. Each is aligned as a case may assume.
struct GlobalLayout {
  explicit GlobalLayout(const ir::Case& subject);

  size_t start;
  size_t stride;
  /// Where the groups' shared memories lie, if they are global, in words.
  size_t shared_start;
  size_t shared_stride;
};
inline bool writes_input_buffer(const ir::Program& program) {
  return program.global_words != 0 || program.shared.global;
}
inline size_t trace_buffer_words(const ir::Launch& launch) { return size_t{launch.lanes()} * trace_slice_words; }

/// Decodes a trace buffer, whatever a target left in it. A count of entries that is too large for its slice gives one
/// entry more than any valid trace has.
std::vector<ir::Trace> read_traces(std::span<const uint32_t> buffer);
/// The start of the slice that correct code leaves for a trace. The rest of the slice stays zero.
std::vector<uint32_t> trace_words(const ir::Trace& trace);

/// The whole buffer that correct code leaves.
std::vector<uint32_t> trace_buffer(std::span<const ir::Trace> traces);

/// The layout of a reproducer's output, which has plain stores in the place of the trace. Each place in the code that
/// would add to a trace stores to a row of its own, with a word for each lane, so only its last value is left. All
/// returns share their rows.
class PlainOutput {
public:
  explicit PlainOutput(uint32_t lanes) : lanes_(lanes) {}

  /// Reserves a row for the low or the high half of the value that one such place stores, and returns the position of
  /// the row's first word.
  uint32_t claim(ir::Tag tag, size_t half) {
    if (tag != ir::Tag::Result)
      return lanes_ * rows_++;
    if (!result_rows_[half])
      result_rows_[half] = rows_++;
    return lanes_ * *result_rows_[half];
  }
  /// The size of the output, which is never 0.
  uint32_t words() const { return lanes_ * std::max(rows_, 1U); }

private:
  uint32_t lanes_;
  uint32_t rows_ = 0;
  std::array<std::optional<uint32_t>, 2> result_rows_;
};

} // namespace ravel::pipeline
