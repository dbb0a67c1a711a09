#include "oracles/amdgpu/reference.h"
#include "oracles/llvm/evaluator/launch.h"
#include "oracles/reproducing/launch_text.h"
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
      .buffers = {{buffer_addresses[0], bytes_of(pipeline::input_buffer(subject)),
                   pipeline::writes_input_buffer(subject.program)},
                  {buffer_addresses[1], std::string(4 * pipeline::trace_buffer_words(subject.launch), '\0')}},
      .steps = input.reference.steps,
      .promises = all_promises,
      .log = logged ? request.log : nullptr,
      .corrected =
          [&input](std::vector<Buffer> buffers) {
            buffers[1].bytes = bytes_of(pipeline::trace_buffer(input.reference.traces));
            return buffers;
          },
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

Outcome judge(const oracles::Request& request, Machine& machine, const Chip& chip, const std::string& object,
              const Dispatch& dispatch, const Completion& completion) {
  const std::string& bytes = completion.buffers[1].bytes;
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

/// The dispatch is left with the order of waves that failed, if one did.
Outcome execute(const oracles::Request& request, Machine& machine, const Chip& chip, const std::string& object,
                Dispatch& dispatch) {
  return machine.check(object, llvm_ir::kernel_name, chip, dispatch, [&](const Completion& completion) {
    return judge(request, machine, chip, object, dispatch, completion);
  });
}

Trial make_trial(const oracles::Request& request, Machine& machine, const Chip& chip, const std::string& object) {
  const auto wrong_address = [&request](const Completion& completion, uint32_t lane) {
    std::vector<uint32_t> slice(trace_slice_words);
    const size_t start = size_t{4} * lane * trace_slice_words;
    std::memcpy(slice.data(), &completion.buffers[1].bytes[start], slice.size() * 4);
    return first_wrong_word(slice, request.input.reference.traces[lane]).transform([&](size_t word) {
      return buffer_addresses[1] + start + (4 * word);
    });
  };
  Trial trial{std::string(llvm_ir::kernel_name), make_dispatch(request, false), wrong_address};
  execute(request, machine, chip, object, trial.dispatch);
  return trial;
}

std::string describe(const oracles::Input& input) {
  const ir::Launch& launch = input.subject.launch;
  std::string text =
      fmt::format("Launch {}, with\n  %input = {}\n"
                  "%trace is zeroed, with {} words for each work-item. They must then start with a count,\n"
                  "and a tag and two halves for each entry:\n",
                  oracles::launch_in_words(launch, "work-item"),
                  oracles::words_in_brief(pipeline::input_buffer(input.subject)), trace_slice_words);
  for (uint32_t lane = 0; lane < std::min(launch.lanes(), described_lanes); ++lane)
    text +=
        fmt::format("  {}: {}\n", lane, oracles::words_in_brief(pipeline::trace_words(input.reference.traces[lane])));
  return text;
}

} // namespace

Reference case_reference(const oracles::Request& request, Machine& machine, const Chip& chip) {
  return {
      .evaluate = [&](const oracles::Artifact& module) { return llvm_ir::evaluate_launch(module, request.input); },
      .execute =
          [&](const std::string& object, bool logged) {
            Dispatch dispatch = make_dispatch(request, logged);
            return execute(request, machine, chip, object, dispatch);
          },
      .describe = [&] { return describe(request.input); },
      .failing_trial = [&](const std::string& object) { return make_trial(request, machine, chip, object); },
  };
}

} // namespace ravel::amdgpu
