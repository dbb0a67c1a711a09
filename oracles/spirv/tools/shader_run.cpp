#include "oracles/spirv/tools/shader_run.h"

#include "oracles/activity.h"
#include "oracles/reproducing/launch_text.h"
#include "pipeline/buffers.h"

namespace ravel::spirv {

Result<std::optional<ShaderRun>> read_run(const oracles::Settings& settings) {
  RAVEL_LET(given, read_given(settings));
  if (given.buffers.empty()) {
    if (given.group_count)
      return error("groups= needs buffers=");
    return std::nullopt;
  }
  ShaderRun run{given.group_count.value_or(ShaderRun().group_count)};
  for (auto& [binding, words] : given.buffers) {
    if (binding != run.binding(run.buffers.size()))
      return error("buffers=: here they must be the bindings of set 0, from 0 on");
    run.buffers.push_back(std::move(words));
  }
  return run;
}

LazySamples lazy_samples(std::string module, Given given, Subgrouping subgrouping) {
  return [module = std::move(module), given = std::move(given), subgrouping,
          found = std::make_shared<std::optional<Samples>>()]() -> const Samples& {
    if (!*found) {
      const oracles::Activity own_work(oracles::Owner::Ravel, "inputs");
      *found = Samples::find(Module::read(module).value(), given, subgrouping);
    }
    return **found;
  };
}

ShaderRun run_of(const ir::Case& subject) {
  return run_of(subject, static_cast<uint32_t>(pipeline::trace_buffer_words(subject.launch)), 0);
}

ShaderRun run_of(const ir::Case& subject, uint32_t output_words, uint32_t filling) {
  return {subject.launch.group_count,
          {pipeline::input_buffer(subject), oracles::Words(output_words, filling)},
          subject.launch.wave_size};
}

} // namespace ravel::spirv
