#include "oracles/vulkan/device/execute.h"

#include "oracles/activity.h"
#include "oracles/spirv/evaluator/extent.h"
#include "oracles/spirv/tools/stages.h"
#include "oracles/spirv/tools/subgroup_modules.h"
#include "pipeline/buffers.h"
#include "pipeline/spirv/validator/spelling.h"

#include <algorithm>
#include <numeric>

namespace ravel::vulkan {
namespace {

using oracles::Activity;
using oracles::Outcome;
using oracles::Owner;

std::optional<std::string> exceeded_by(const spirv::Module& module, const spirv::Extent& extent,
                                       const DeviceInfo& device) {
  if (module.version() > spirv::version_word(1, device.spirv_minor_version))
    return "the device lacks this version of SPIR-V";
  for (const spirv::Instruction& instruction : module.globals())
    if (instruction.opcode == spv::Op::OpCapability &&
        std::ranges::count(device.capabilities, instruction.operands[0]) == 0)
      return "the device lacks the capability " + spirv::spell(spv::Capability{instruction.operands[0]});
  if (std::vector words(module.words().begin(), module.words().end());
      !device.reconverges && spirv::remove_reconvergence(words))
    return "the device lacks maximal reconvergence";
  if (extent.instructions > spirv::max_inlined_instructions)
    return "the module is too large once its calls are inlined";
  if (device.silent.nesting != 0 && extent.nesting >= device.silent.nesting)
    return "the driver silently limits nesting";
  return std::nullopt;
}

std::optional<std::string> exceeded_by(const Job& job, const DeviceInfo& device) {
  if (std::max(job.input.size(), job.output.size()) * sizeof(uint32_t) > device.buffer_bytes)
    return "a buffer is larger than the device allows";
  if (!std::ranges::equal(job.group_count, device.group_count, std::less_equal{}))
    return "there are more groups than the device allows";
  return std::nullopt;
}

/// One dispatch, with the ways to judge it.
struct Trial {
  Job job;
  std::function<Outcome(std::span<const uint32_t> output)> compare;
  /// Evaluates the module on the same buffers.
  std::function<void(const spirv::Module&, const spirv::BlockWatcher&)> evaluate;
};

/// An upper bound on what one subgroup takes from a counter of loop iterations. Its lanes may all take different paths,
/// and the driver passes once through each loop that it meets, even with no lane active.
uint64_t loop_iterations(const spirv::Module& module, const spirv::Extent& extent, const Trial& trial,
                         uint32_t subgroup_size) {
  std::vector<uint64_t> by_lane;
  trial.evaluate(module, [&](uint32_t lane, spirv::Id label) {
    by_lane.resize(std::max<size_t>(by_lane.size(), lane + 1));
    if (const auto header = extent.loops_at.find(label); header != extent.loops_at.end())
      by_lane[lane] += header->second;
  });
  std::ranges::sort(by_lane, std::greater{});
  by_lane.resize(std::min<size_t>(by_lane.size(), subgroup_size));
  return std::accumulate(by_lane.begin(), by_lane.end(), uint64_t{extent.loops});
}

Outcome run_trials(Device& device, const oracles::Artifact& artifact, std::vector<Trial> trials) {
  const Activity own_work(Owner::Ravel, "dispatch");
  const DeviceInfo& info = device.info();
  const auto module = spirv::read_module(artifact);
  if (!module)
    return oracles::internal(module.error().message);
  const spirv::Extent extent = spirv::measure_extent(*module);
  if (auto reason = exceeded_by(*module, extent, info))
    return oracles::skipped(*std::move(reason));
  std::vector<Job> jobs;
  for (Trial& trial : trials) {
    jobs.push_back(std::move(trial.job));
    if (auto reason = exceeded_by(jobs.back(), info))
      return oracles::skipped(*std::move(reason));
  }

  const auto buffers = [&] {
    const Activity driver_work(Owner::Target, "driver");
    return device.run(module->words(), jobs);
  }();
  if (!buffers)
    return buffers.error();

  Outcome outcome;
  for (size_t n = 0; n < trials.size(); ++n) {
    Outcome compared = trials[n].compare((*buffers)[n]);
    if (compared.passed())
      continue;
    // The counter only ends loops early, which is safe to try, and the bound on it is far from tight.
    if (info.silent.loop_iterations != 0 &&
        loop_iterations(*module, extent, trials[n], info.subgroup_size) >= info.silent.loop_iterations) {
      outcome = oracles::skipped("the driver silently limits loop iterations");
      continue;
    }
    if (n > 0)
      compared.message = fmt::format("dispatch {}, {}", n + 1, compared.message);
    return compared;
  }
  return outcome;
}

} // namespace

Outcome execute(Device& device, const oracles::Artifact& artifact, std::span<const oracles::Input> inputs) {
  std::vector<Trial> trials;
  for (const oracles::Input& input : inputs) {
    const ir::Launch& launch = input.subject.launch;
    trials.push_back({{launch.group_count, pipeline::input_buffer(input.subject),
                       std::vector<uint32_t>(pipeline::trace_buffer_words(launch))},
                      [&input](std::span<const uint32_t> output) {
                        return oracles::compare_traces(input.reference.traces, pipeline::read_traces(output));
                      },
                      [&input](const spirv::Module& module, const spirv::BlockWatcher& watcher) {
                        spirv::judge_traces(module, input, watcher);
                      }});
  }
  return run_trials(device, artifact, std::move(trials));
}

Outcome execute(Device& device, const oracles::Artifact& artifact, std::span<const spirv::ExpectedRun> runs) {
  std::vector<Trial> trials;
  for (const spirv::ExpectedRun& expected : runs) {
    const spirv::ShaderRun& run = expected.run;
    trials.push_back({{run.group_count, run.buffers[spirv::input_binding], run.buffers[spirv::trace_binding]},
                      [&expected](std::span<const uint32_t> output) {
                        return spirv::compare_buffer(expected, spirv::trace_binding, output);
                      },
                      [&run](const spirv::Module& module, const spirv::BlockWatcher& watcher) {
                        std::ignore = spirv::reference_run(module, run, watcher);
                      }});
  }
  return run_trials(device, artifact, std::move(trials));
}

} // namespace ravel::vulkan
