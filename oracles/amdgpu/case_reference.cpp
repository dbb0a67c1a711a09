#include "oracles/amdgpu/reference.h"
#include "oracles/llvm/evaluator/launch.h"
#include "oracles/reproducing/launch_text.h"
#include "pipeline/buffers.h"

#include <cstring>

namespace ravel::amdgpu {
namespace {

using oracles::Outcome;
using pipeline::trace_slice_words;

constexpr std::array<uint64_t, 2> buffer_addresses{buffer_address(0), buffer_address(1)};
/// A reproducer lists this many lanes' traces.
constexpr uint32_t described_lanes = 64;

/// What every judgement of one case's code needs.
struct Subject {
  const oracles::Request& request;
  Machine& machine;
  const Chip& chip;
  std::string_view kernel;
};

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

/// The first word of a lane's slice that is not what correct code leaves. The word that counts the entries is looked at
/// last, since a wrong entry says more.
std::optional<size_t> first_wrong_word(std::span<const uint32_t> slice, const ir::Trace& expected) {
  std::vector<uint32_t> words = pipeline::trace_words(expected);
  words.resize(trace_slice_words);
  if (std::ranges::equal(slice, words))
    return std::nullopt;
  return (std::mismatch(slice.begin() + 1, slice.end(), words.begin() + 1).first - slice.begin()) % trace_slice_words;
}

Outcome judge(const Subject& subject, const std::string& object, const Dispatch& dispatch,
              const Completion& completion) {
  const auto& [request, machine, chip, kernel] = subject;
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
                    who_stored(machine, object, kernel, chip, dispatch, buffer_addresses[1] + (4 * (start + *wrong))));
    break;
  }
  return outcome;
}

/// Afterwards, `dispatch` holds the order of waves that failed, if one did.
Outcome execute(const Subject& subject, const std::string& object, Dispatch& dispatch) {
  return subject.machine.check(object, subject.kernel, subject.chip, dispatch, [&](const Completion& completion) {
    return judge(subject, object, dispatch, completion);
  });
}

Trial make_trial(const Subject& subject, const std::string& object) {
  const oracles::Request& request = subject.request;
  const auto wrong_address = [&request](const Completion& completion, uint32_t lane) {
    std::vector<uint32_t> slice(trace_slice_words);
    const size_t start = size_t{4} * lane * trace_slice_words;
    std::memcpy(slice.data(), &completion.buffers[1].bytes[start], slice.size() * 4);
    return first_wrong_word(slice, request.input.reference.traces[lane]).transform([&](size_t word) {
      return buffer_addresses[1] + start + (4 * word);
    });
  };
  Trial trial{std::string(subject.kernel), make_dispatch(request, false), wrong_address};
  execute(subject, object, trial.dispatch);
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

Sample make_sample(const oracles::Input& input, std::string_view kernel) {
  const std::string inputs = bytes_of(pipeline::input_buffer(input.subject));
  const std::string traces = bytes_of(pipeline::trace_buffer(input.reference.traces));
  const bool keeps_inputs = !pipeline::writes_input_buffer(input.subject.program);
  return {std::string(kernel),
          input.subject.launch,
          {{true, inputs, inputs, std::vector<bool>(inputs.size(), keeps_inputs)},
           {true, std::string(traces.size(), '\0'), traces, std::vector<bool>(traces.size(), true)}}};
}

} // namespace

Reference case_reference(const oracles::Request& request, Machine& machine, const Chip& chip, std::string_view kernel) {
  const Subject subject{request, machine, chip, kernel};
  const oracles::Input& input = request.input;
  return {
      .evaluate = [&input,
                   kernel](const oracles::Artifact& module) { return llvm_ir::evaluate_launch(module, input, kernel); },
      .execute =
          [subject](const std::string& object, bool logged) {
            Dispatch dispatch = make_dispatch(subject.request, logged);
            return execute(subject, object, dispatch);
          },
      .describe = [&input] { return describe(input); },
      .failing_trial = [subject](const std::string& object) { return make_trial(subject, object); },
      .sample = [&input, kernel](const std::string& /*object*/) { return make_sample(input, kernel); },
  };
}

} // namespace ravel::amdgpu
