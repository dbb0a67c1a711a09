#include "pipeline/buffers.h"

#include "ir/memory.h"

#include <algorithm>

namespace ravel::pipeline {
namespace {

/// What global shared memory holds before it is written. No correct code reads it. It is not 0, so that a lost store of
/// 0 shows.
constexpr uint32_t unwritten_word = 0xdead'beef;

} // namespace

GlobalLayout::GlobalLayout(const ir::Case& subject) {
  constexpr size_t unit = ir::max_alignment / sizeof(uint32_t);
  start = (subject.inputs.uniform.size() + subject.inputs.per_lane.size() + unit - 1) / unit * unit;
  stride = std::max<size_t>(subject.program.global_words, unit);
  shared_start = start + (subject.program.global_words == 0 ? 0 : stride * subject.launch.lanes());
  shared_stride = size_t{subject.program.shared.words} * byte_size(subject.program.shared.type) / sizeof(uint32_t);
}

std::vector<uint32_t> input_buffer(const ir::Case& subject) {
  std::vector<uint32_t> words = subject.inputs.uniform;
  words.insert(words.end(), subject.inputs.per_lane.begin(), subject.inputs.per_lane.end());
  if (const GlobalLayout layout(subject); subject.program.global_words != 0) {
    words.resize(layout.start + (layout.stride * subject.launch.lanes()));
    for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane)
      std::ranges::copy(ir::first_global_words(subject, lane), &words[layout.start + (layout.stride * lane)]);
  }
  if (const GlobalLayout layout(subject); subject.program.shared.global)
    words.resize(layout.shared_start + (layout.shared_stride * subject.launch.groups()), unwritten_word);
  if (words.empty())
    words.push_back(0);
  return words;
}

std::vector<ir::Trace> read_traces(std::span<const uint32_t> buffer) {
  std::vector<ir::Trace> traces(buffer.size() / trace_slice_words);
  for (size_t lane = 0; lane < traces.size(); ++lane) {
    const auto slice = buffer.subspan(lane * trace_slice_words, trace_slice_words);
    traces[lane].resize(std::min(slice[0], ir::max_trace_entries + 1));
    for (size_t n = 0; n < traces[lane].size(); ++n) {
      const auto entry = slice.subspan(1 + (trace_entry_words * (n % ir::max_trace_entries)));
      traces[lane][n] = {ir::Tag{entry[0]}, entry[1] | (uint64_t{entry[2]} << 32)};
    }
  }
  return traces;
}

std::vector<uint32_t> trace_words(const ir::Trace& trace) {
  std::vector<uint32_t> words{static_cast<uint32_t>(trace.size())};
  for (const auto [tag, value] : trace)
    words.insert(words.end(),
                 {std::to_underlying(tag), static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)});
  return words;
}

std::vector<uint32_t> trace_buffer(std::span<const ir::Trace> traces) {
  std::vector<uint32_t> buffer(traces.size() * trace_slice_words);
  for (size_t lane = 0; lane < traces.size(); ++lane)
    std::ranges::copy(trace_words(traces[lane]), &buffer[lane * trace_slice_words]);
  return buffer;
}

} // namespace ravel::pipeline
