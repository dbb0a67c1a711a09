#include "oracles/amdgpu/reference.h"
#include "oracles/llvm/evaluator/launch.h"
#include "pipeline/buffers.h"
#include "pipeline/llvm/emit.h"

#include <cstring>

namespace ravel::amdgpu {
namespace {

using oracles::Outcome;
using pipeline::trace_slice_words;

constexpr std::array<uint64_t, 2> buffer_addresses{buffer_address(0), buffer_address(1)};
/// A reproducer lists this many lanes' traces.
constexpr uint32_t described_lanes = 64;

template <class Range>
std::string bytes_of(const Range& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]};
}

Dispatch make_dispatch(const oracles::Request& request, bool logged) {
  const oracles::Input& input = request.input;
  const ir::Case& subject = input.subject;
  return {
      .launch = subject.launch,
      .arguments = bytes_of(buffer_addresses),
      .buffers = {{buffer_addresses[0], bytes_of(pipeline::input_buffer(subject.inputs)), false},
                  {buffer_addresses[1], std::string(4 * pipeline::trace_buffer_words(subject.launch), '\0')}},
      .steps = input.reference.steps,
      .log = logged ? request.log : nullptr,
  };
}

/// The first word of a lane's slice that is not what correct code leaves. The count is looked at last, since an entry
/// says more.
std::optional<size_t> first_wrong_word(std::span<const uint32_t> slice, const ir::Trace& expected) {
  std::vector<uint32_t> words = pipeline::trace_words(expected);
  words.resize(trace_slice_words);
  if (std::ranges::equal(slice, words))
    return std::nullopt;
  return (std::mismatch(slice.begin() + 1, slice.end(), words.begin() + 1).first - slice.begin()) % trace_slice_words;
}

Outcome execute(const oracles::Request& request, Machine& machine, const Chip& chip, const std::string& object,
                bool logged) {
  const Dispatch dispatch = make_dispatch(request, logged);
  const auto completion = machine.run(object, llvm_ir::kernel_name, chip, dispatch);
  if (!completion)
    return completion.error();
  const std::string& bytes = completion->buffers[1].bytes;
  std::vector<uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());

  const std::vector<ir::Trace>& expected = request.input.reference.traces;
  Outcome outcome = oracles::compare_traces(expected, pipeline::read_traces(words));
  for (uint32_t lane = outcome.lane.value_or(0); lane < expected.size(); ++lane) {
    const size_t start = size_t{lane} * trace_slice_words;
    const auto wrong = first_wrong_word(std::span(words).subspan(start, trace_slice_words), expected[lane]);
    if (!wrong)
      continue;
    if (outcome.passed()) {
      outcome = fail(oracles::Kind::WrongResult, fmt::format("lane {} has a value past the end of its trace", lane),
                     "the traces themselves are right");
      outcome.lane = lane;
    }
    outcome.detail +=
        fmt::format("\nthe first wrong word is word {} of the lane's slice, {:#x}: {}", *wrong, words[start + *wrong],
                    who_stored(machine, object, llvm_ir::kernel_name, chip, dispatch,
                               buffer_addresses[1] + (4 * (start + *wrong))));
    break;
  }
  return outcome;
}

std::string word_list(std::span<const uint32_t> words) {
  std::string text;
  for (const uint32_t word : words)
    text += fmt::format(" {}", word);
  return text;
}

std::string describe(const oracles::Input& input) {
  const ir::Launch& launch = input.subject.launch;
  std::string text = fmt::format("Launch @kernel with group size{} and group count{}.\n"
                                 "%input holds these i32 words:{}\n"
                                 "%trace is zeroed, with {} words for each lane. They must start:\n",
                                 word_list(launch.group_size), word_list(launch.group_count),
                                 word_list(pipeline::input_buffer(input.subject.inputs)), trace_slice_words);
  for (uint32_t lane = 0; lane < std::min(launch.lanes(), described_lanes); ++lane)
    text += fmt::format("  lane {}:{}\n", lane, word_list(pipeline::trace_words(input.reference.traces[lane])));
  return text;
}

} // namespace

Reference case_reference(const oracles::Request& request, Machine& machine, const Chip& chip) {
  return {
      .evaluate = [&](const oracles::Artifact& module) { return llvm_ir::evaluate_launch(module, request.input); },
      .execute = [&](const std::string& object,
                     bool logged) { return execute(request, machine, chip, object, logged); },
      .describe = [&] { return describe(request.input); },
  };
}

} // namespace ravel::amdgpu
