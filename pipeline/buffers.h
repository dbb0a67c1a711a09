#pragma once

#include "ir/case.h"
#include "ir/limits.h"

namespace ravel::pipeline {

// The two buffers of 32-bit words through which compiled code meets the harness, the same on every target.
//
// Input: the uniform words, then each lane's row.
// Trace: zeroed, with a slice for each lane. Word 0 of a slice holds the lane's number of entries by the time that
// it ends. Entry n is the three words from 1 + 3 * (n mod max_trace_entries): tag, low half, high half. The modulo
// keeps wrong code inside its slice.

constexpr uint32_t trace_entry_words = 3;
constexpr uint32_t trace_slice_words = 1 + (trace_entry_words * ir::max_trace_entries);

/// Never empty, since no API binds an empty buffer.
std::vector<uint32_t> input_buffer(const ir::Inputs& inputs);
inline size_t trace_buffer_words(const ir::Launch& launch) { return size_t{launch.lanes()} * trace_slice_words; }

/// Reads whatever a target left. A count beyond the slice gives one entry more than any valid trace has.
std::vector<ir::Trace> read_traces(std::span<const uint32_t> buffer);
/// The start of the slice that correct code leaves for a trace. The rest of the slice stays zero.
std::vector<uint32_t> trace_words(const ir::Trace& trace);

} // namespace ravel::pipeline
