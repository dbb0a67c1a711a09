#include "oracles/radv/execute.h"

#include "oracles/radv/inputs.h"
#include "oracles/spirv/tools/shader_run.h"
#include "oracles/spirv/tools/toolchain.h"
#include "pipeline/buffers.h"

#include <cstring>

namespace ravel::radv {
namespace {

using amdgpu::ShaderInputs;
using oracles::Outcome;
using Buffers = std::vector<std::vector<uint32_t>>;

constexpr uint32_t max_push_bytes = 256;
/// The most instructions that the waves may run, over all the choices of push constants. The emulator takes a few
/// seconds for so many.
constexpr uint64_t max_instructions = 1'000'000;

/// A dispatch of a module, and the judge of the buffers that it leaves.
struct Trial {
  amdgpu::Dispatch dispatch;
  amdgpu::Descriptors descriptors;
  std::function<Outcome(const Buffers&)> judge;
};

/// Runs a trial on the shader, with one choice of its inputs.
using Attempt = std::function<Outcome(const Trial&)>;

Buffers words_of(std::span<const amdgpu::Buffer> buffers) {
  Buffers words;
  for (const amdgpu::Buffer& buffer : buffers)
    std::memcpy(words.emplace_back(buffer.bytes.size() / 4).data(), buffer.bytes.data(), buffer.bytes.size());
  return words;
}

/// The sum of the differences between the words of two sets of buffers.
int64_t distance(std::span<const amdgpu::Buffer> some, std::span<const amdgpu::Buffer> others) {
  const Buffers a = words_of(some);
  const Buffers b = words_of(others);
  int64_t sum = 0;
  for (size_t n = 0; n < a.size(); ++n)
    for (size_t word = 0; word < a[n].size(); ++word)
      sum += std::abs(int64_t{a[n][word]} - b[n][word]);
  return sum;
}

/// `correct` puts right what is wrong in the buffers that a run leaves.
amdgpu::Dispatch dispatch_of(const ir::Launch& launch, const Buffers& buffers, std::function<void(Buffers&)> correct) {
  amdgpu::Dispatch dispatch{.launch = launch};
  dispatch.corrected = [correct = std::move(correct)](std::vector<amdgpu::Buffer> left) {
    Buffers words = words_of(left);
    correct(words);
    for (size_t n = 0; n < words.size(); ++n)
      left[n].bytes = spirv::bytes_of(words[n]);
    return left;
  };
  for (const std::vector<uint32_t>& words : buffers)
    dispatch.buffers.push_back({amdgpu::binding_address(dispatch.buffers.size()), spirv::bytes_of(words)});
  return dispatch;
}

/// ACO flushes denormals of 32 bits and keeps the others, unless the module asks for something else.
amdgpu::FloatMode float_mode(const spirv::Module& module) {
  using amdgpu::FloatMode;
  FloatMode mode{FloatMode::keep_other_denormals | FloatMode::clamps_nan};
  for (const spirv::Instruction& instruction : module.globals()) {
    if (instruction.opcode != spv::Op::OpExecutionMode || instruction.operands.size() != 3)
      continue;
    const spv::ExecutionMode asked{instruction.operands[1]};
    const bool single = instruction.operands[2] == 32;
    if (asked == spv::ExecutionMode::DenormPreserve && single)
      mode.bits |= FloatMode::keep_single_denormals;
    else if (asked == spv::ExecutionMode::DenormFlushToZero && !single)
      mode.bits &= ~FloatMode::keep_other_denormals;
    else if (asked == spv::ExecutionMode::RoundingModeRTZ)
      mode.bits |= single ? FloatMode::truncate_singles : FloatMode::truncate_others;
  }
  return mode;
}

Trial trial_of(const oracles::Input& input) {
  const auto& traces = input.reference.traces;
  Trial trial{dispatch_of(input.subject.launch, spirv::run_of(input.subject).buffers,
                          [&traces](Buffers& left) { left[1] = pipeline::trace_buffer(traces); }),
              {},
              [&traces](const Buffers& buffers) {
                const Outcome outcome = oracles::compare_traces(traces, pipeline::read_traces(buffers[1]));
                return outcome.passed() ? spirv::compare_buffer({0, 1}, pipeline::trace_buffer(traces), buffers[1])
                                        : outcome;
              }};
  trial.dispatch.steps = input.reference.steps;
  trial.dispatch.promises = amdgpu::all_promises;
  return trial;
}

/// Makes the trial for a sample, and adds to `push_words_read` the words of the push constants that the sample reads.
Trial trial_of(const spirv::Module& module, const spirv::Interface& interface, const spirv::Sample& sample,
               uint64_t& push_words_read) {
  const spirv::ShaderRun& run = sample.run;
  const ir::Launch launch{interface.group_size, run.group_count};
  Trial trial{dispatch_of(launch, run.buffers, [&sample](Buffers& left) { sample.correct(left); }),
              {.sets = {}},
              [&sample](const Buffers& buffers) { return sample.compare(buffers); }};
  for (const spirv::Resource& resource : interface.resources) {
    const size_t position = run.position(resource.binding).value();
    if (resource.is_buffer()) {
      trial.descriptors.sets[resource.binding.set].push_back(position);
    } else {
      trial.descriptors.push_constants = run.buffers[position];
      trial.descriptors.push_constants.resize(max_push_bytes / 4);
    }
  }

  // Each block that ran counts as all its instructions, so the longest block gives a bound.
  size_t longest = 1;
  for (const spirv::Function& function : module.functions())
    for (const spirv::Block& block : function.blocks)
      longest = std::max(longest, block.instructions.size());
  trial.dispatch.steps.resize(launch.lanes());
  spirv::Dispatch again = sample.dispatch();
  again.finds_races = false;
  again.on_block = [&](uint32_t lane, spirv::Id /*label*/) { trial.dispatch.steps[lane] += longest; };
  again.on_read = [&](spirv::Binding binding, uint64_t word) {
    push_words_read |= binding == spirv::push_constants ? uint64_t{1} << (word % 64) : 0;
  };
  evaluate(module, again);
  return trial;
}

/// Those of the words in `read` that change some sample's result. A shader may load a whole matrix, and need three of
/// its rows.
uint64_t push_words_needed(const spirv::Module& module, const spirv::Samples& samples, uint64_t read) {
  // Each of these masks makes a small change to an integer or to a float.
  constexpr uint32_t changes[] = {0x1, 0x8040'0000};
  uint64_t needed = 0;
  const auto has_bits = [](const spirv::Cell& a, const spirv::Cell& b) { return a.bits == b.bits; };
  for (const spirv::Sample& sample : samples.all())
    for (uint32_t word = 0; word < 64; ++word)
      for (const uint32_t change : changes) {
        if ((((read & ~needed) >> word) & 1) == 0)
          continue;
        spirv::Dispatch changed = sample.dispatch();
        std::vector<uint32_t>& push = changed.buffers[spirv::push_constants];
        if (word >= push.size())
          continue;
        push[word] ^= change;
        changed.finds_races = false;
        changed.total_budget = 2 * sample.expected.steps;
        const spirv::Evaluation other = evaluate(module, changed);
        if (other.stop || std::ranges::any_of(other.buffers, [&](const auto& buffer) {
              return buffer.first != spirv::push_constants &&
                     !std::ranges::equal(buffer.second, sample.expected.buffers.at(buffer.first), has_bits);
            }))
          needed |= uint64_t{1} << word;
      }
  return needed;
}

/// A hazard or a missing wait is in the code whatever its inputs are, so no wrong choice of them can have made it.
bool lacks_a_wait(const Outcome& outcome) {
  return outcome.failed() && outcome.kind == oracles::Kind::Fault &&
         (outcome.message.starts_with("a hazard") || outcome.message.ends_with("a sufficient wait"));
}

/// `judge` is asked once for each choice of inputs, until one passes.
Outcome with_fitting_inputs(const Compiled& code, const spirv::Interface& interface, uint64_t push_words_read,
                            const std::function<Outcome(const Attempt&)>& judge) {
  auto shader = read_shader(code.output, code.family.chip);
  if (!shader)
    return oracles::undecided(shader.error().message);
  shader->kernel.allocation.mode = float_mode(code.module);
  InputChoices choices = input_choices(*shader, code.family, code.module, interface, push_words_read);
  // The failure to report is that of the choice which got furthest, and then came nearest.
  std::optional<Outcome> first;
  std::pair<uint32_t, int64_t> best_progress;
  uint64_t instructions = 0;
  for (const ShaderInputs& inputs : choices.fitting) {
    // After a choice that is undecided, the others can only lead to a pass.
    if (interface.find(spirv::push_constants) != nullptr && first &&
        instructions > (first->failed() ? max_instructions : max_instructions / 16)) {
      choices.is_complete = false;
      break;
    }
    std::pair<uint32_t, int64_t> progress;
    Outcome outcome = judge([&](const Trial& trial) {
      shader->kernel.launcher = std::make_shared<amdgpu::RadvLauncher>(inputs, trial.descriptors);
      amdgpu::Dispatch dispatch = trial.dispatch;
      dispatch.log = code.log;
      progress = {progress.first + 1, INT64_MIN};
      return code.machine.check(shader->kernel, dispatch, [&](const amdgpu::Completion& completion) {
        instructions += completion.instructions;
        Outcome judged = trial.judge(words_of(completion.buffers));
        if (judged.failed())
          progress.second = -distance(completion.buffers, dispatch.corrected(completion.buffers));
        return judged;
      });
    });
    if (outcome.passed())
      return outcome;
    if (lacks_a_wait(outcome))
      progress.second = 0;
    if (!first || (first->failed() && (!outcome.failed() || progress > best_progress)))
      first = std::move(outcome);
    best_progress = std::max(best_progress, progress);
  }
  if (first && first->failed() && !choices.is_complete)
    return oracles::undecided("RADV does not say which push constants are in registers, and no likely choice works",
                              first->message + '\n' + first->detail);
  return first.value_or(oracles::undecided("the shader expects input registers that Ravel does not know"));
}

} // namespace

oracles::OrOutcome<void> check_fits(const spirv::Interface& interface) {
  constexpr uint32_t max_sets = 8;
  constexpr uint64_t max_shared_bytes = 65536;
  RAVEL_TRY(spirv::check_dispatchable(interface));
  const bool fits = std::ranges::all_of(interface.resources, [](const spirv::Resource& resource) {
    return resource.is_buffer() ? resource.binding.set < max_sets && resource.binding.binding <= spirv::max_binding
                                : resource.fixed_bytes <= max_push_bytes;
  });
  if (!fits || interface.shared_bytes > max_shared_bytes || interface.entry_point.contains('\n'))
    return std::unexpected(oracles::skipped("radv takes 8 sets, 256 bytes of push constants and 64 KiB of LDS"));
  return {};
}

Outcome execute(const Compiled& code, const oracles::Input& input) {
  const Trial trial = trial_of(input);
  return with_fitting_inputs(code, spirv::case_interface(), 0, [&](const Attempt& attempt) { return attempt(trial); });
}

Outcome execute(const Compiled& code, const spirv::Samples& samples) {
  if (samples.all().empty())
    return samples.lack();
  uint64_t push_words_read = 0;
  std::map<const spirv::Sample*, Trial> trials;
  for (const spirv::Sample& sample : samples.all())
    trials.emplace(&sample, trial_of(code.module, *samples.interface(), sample, push_words_read));
  const auto with_likely = [&](uint64_t push_words) {
    return with_fitting_inputs(code, *samples.interface(), push_words, [&](const Attempt& attempt) {
      return samples.judge([&](const spirv::Sample& sample) { return attempt(trials.at(&sample)); });
    });
  };
  Outcome outcome = with_likely(push_words_read);
  if (outcome.verdict != oracles::Verdict::Undecided || push_words_read >> max_words_to_permute == 0)
    return outcome;
  const uint64_t needed = push_words_needed(code.module, samples, push_words_read);
  // RADV drops the components at the end of a vector, but may keep the unused ones before a needed one.
  uint64_t padded = needed;
  for (int step = 0; step < 3; ++step)
    padded |= (padded >> 1) & 0x7777'7777'7777'7777 & push_words_read;
  for (const uint64_t words : std::set{needed, padded})
    if (words != push_words_read && outcome.verdict == oracles::Verdict::Undecided)
      outcome = with_likely(words);
  return outcome;
}

} // namespace ravel::radv
