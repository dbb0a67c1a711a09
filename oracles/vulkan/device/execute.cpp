#include "oracles/vulkan/device/execute.h"

#include "oracles/activity.h"
#include "oracles/spirv/evaluator/extent.h"
#include "oracles/spirv/tools/shader_run.h"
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

std::optional<std::string> exceeded_by(const spirv::Interface& interface, const DeviceInfo& device) {
  using Use = spirv::Resource::Use;
  const ir::Dimensions& size = interface.group_size;
  if (!std::ranges::equal(size, device.group_size, std::less_equal{}) ||
      size[0] * size[1] * size[2] > device.group_lanes)
    return "the group is larger than the device allows";
  if (interface.shared_bytes > device.shared_bytes)
    return "the shader has more workgroup memory than the device allows";
  const auto count = [&](Use use) { return std::ranges::count(interface.resources, use, &spirv::Resource::use); };
  if (count(Use::StorageBuffer) > device.storage_buffers || count(Use::UniformBuffer) > device.uniform_buffers)
    return "the shader has more buffers than the device allows";
  for (const spirv::Resource& resource : interface.resources) {
    if (resource.is_buffer() && (resource.binding.set >= device.sets || resource.binding.binding > spirv::max_binding))
      return "the shader has a higher descriptor set or binding than the device allows";
    if (resource.use == Use::PushConstants && resource.fixed_bytes > device.push_bytes)
      return "the shader has more push constants than the device allows";
  }
  return std::nullopt;
}

std::optional<std::string> exceeded_by(const spirv::ShaderRun& run, const spirv::Interface& interface,
                                       const DeviceInfo& device) {
  for (size_t n = 0; n < run.buffers.size(); ++n) {
    const spirv::Resource* const resource = interface.find(run.binding(n));
    const bool is_uniform = resource != nullptr && resource->use == spirv::Resource::Use::UniformBuffer;
    if (run.buffers[n].size() * sizeof(uint32_t) > (is_uniform ? device.uniform_bytes : device.buffer_bytes))
      return "a buffer is larger than the device allows";
  }
  if (!std::ranges::equal(run.group_count, device.group_count, std::less_equal{}))
    return "there are more groups than the device allows";
  return std::nullopt;
}

/// Evaluates a module on the buffers of one dispatch.
using Evaluate = std::function<void(const spirv::BlockWatcher&)>;

/// An upper bound on what one subgroup takes from a counter of loop iterations. Its lanes may all take different paths,
/// and the driver passes once through each loop that it meets, even with no lane active.
uint64_t loop_iterations(const spirv::Extent& extent, const Evaluate& evaluate, uint32_t subgroup_size) {
  std::vector<uint64_t> by_lane;
  evaluate([&](uint32_t lane, spirv::Id label) {
    by_lane.resize(std::max<size_t>(by_lane.size(), lane + 1));
    if (const auto header = extent.loops_at.find(label); header != extent.loops_at.end())
      by_lane[lane] += header->second;
  });
  std::ranges::sort(by_lane, std::greater{});
  by_lane.resize(std::min<size_t>(by_lane.size(), subgroup_size));
  return std::accumulate(by_lane.begin(), by_lane.end(), uint64_t{extent.loops});
}

/// Excuses a failure if the driver's counter of loop iterations may have run out. The run is tried first, since the
/// counter only ends loops early, which is safe, and the bound on it is far from tight.
Outcome within_silent_limit(Outcome compared, const DeviceInfo& info, const spirv::Module& module,
                            const Evaluate& evaluate) {
  if (compared.passed() || info.silent.loop_iterations == 0 ||
      loop_iterations(spirv::measure_extent(module), evaluate, info.subgroup_size) < info.silent.loop_iterations)
    return compared;
  return oracles::skipped("the driver silently limits loop iterations");
}

oracles::OrOutcome<std::vector<Contents>> dispatch(Device& device, const spirv::Module& module,
                                                   const spirv::Interface& interface,
                                                   std::span<const spirv::ShaderRun> runs) {
  const DeviceInfo& info = device.info();
  std::optional<std::string> reason = exceeded_by(module, spirv::measure_extent(module), info);
  if (!reason)
    reason = exceeded_by(interface, info);
  for (const spirv::ShaderRun& run : runs)
    if (!reason)
      reason = exceeded_by(run, interface, info);
  if (reason)
    return std::unexpected(oracles::skipped(*std::move(reason)));
  const Activity driver_work(Owner::Target, "driver");
  return device.run(module.words(), interface, runs);
}

} // namespace

Outcome execute(Device& device, const oracles::Artifact& artifact, std::span<const oracles::Input> inputs) {
  const Activity own_work(Owner::Ravel, "dispatch");
  const auto module = spirv::read_module(artifact);
  if (!module)
    return oracles::internal(module.error().message);
  std::vector<spirv::ShaderRun> runs;
  for (const oracles::Input& input : inputs)
    runs.push_back(spirv::run_of(input.subject));
  const auto results = dispatch(device, *module, spirv::case_interface(), runs);
  if (!results)
    return results.error();

  Outcome outcome;
  for (size_t n = 0; n < inputs.size(); ++n) {
    Outcome compared = within_silent_limit(
        oracles::compare_traces(inputs[n].reference.traces, pipeline::read_traces((*results)[n][spirv::trace_binding])),
        device.info(), *module, [&](const spirv::BlockWatcher& watcher) { judge_traces(*module, inputs[n], watcher); });
    if (compared.verdict == oracles::Verdict::Skipped) {
      outcome = std::move(compared);
    } else if (!compared.passed()) {
      if (n > 0)
        compared.message = fmt::format("dispatch {}, {}", n + 1, compared.message);
      return compared;
    }
  }
  return outcome;
}

Outcome execute(Device& device, const oracles::Artifact& artifact, const spirv::Samples& samples) {
  const Activity own_work(Owner::Ravel, "dispatch");
  const auto module = spirv::read_module(artifact);
  if (!module)
    return oracles::internal(module.error().message);
  if (!samples.interface())
    return samples.lack();
  std::vector<spirv::ShaderRun> runs;
  for (const spirv::Sample& sample : samples.all())
    runs.push_back(sample.run);
  const auto results = dispatch(device, *module, *samples.interface(), runs);
  if (!results)
    return results.error();
  return samples.judge([&](const spirv::Sample& sample) {
    const Contents& contents = (*results)[static_cast<size_t>(&sample - samples.all().data())];
    return within_silent_limit(sample.compare(contents), device.info(), *module,
                               [&](const spirv::BlockWatcher& watcher) {
                                 spirv::Dispatch again = sample.dispatch();
                                 again.on_block = watcher;
                                 evaluate(*module, again);
                               });
  });
}

} // namespace ravel::vulkan
