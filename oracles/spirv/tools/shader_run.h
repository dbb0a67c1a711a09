#pragma once

#include "oracles/spirv/samples/samples.h"

namespace ravel::spirv {

/// Reads the run of a shader whose buffers are all given, as the bindings of set 0 in order. It is absent if no buffer
/// is given.
Result<std::optional<ShaderRun>> read_run(const oracles::Settings& settings);

/// A function that finds its samples at the first call, as Ravel's own work. Its copies share them.
using LazySamples = std::function<const Samples&()>;
/// The module must be valid by the time of the first call.
LazySamples lazy_samples(std::string module, Given given, Subgrouping subgrouping = {});

/// A case's dispatch, with the buffers of pipeline/buffers.h.
ShaderRun run_of(const ir::Case& subject);
/// The dispatch of a case's module that has `output_words` words of plain stores, which start as `filling`.
ShaderRun run_of(const ir::Case& subject, uint32_t output_words, uint32_t filling);

} // namespace ravel::spirv
