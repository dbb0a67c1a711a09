#pragma once

#include "oracles/spirv/samples/samples.h"

namespace ravel::spirv {

/// For a shader whose buffers are all given, as the bindings of set 0 in order. Nothing if there are none.
Result<std::optional<ShaderRun>> read_run(const oracles::Settings& settings);

/// Finds its samples at the first call, as Ravel's own work. Its copies share them.
using LazySamples = std::function<const Samples&()>;
/// The module must be valid by then.
LazySamples lazy_samples(std::string module, Given given, Subgrouping subgrouping = {});

/// A case's dispatch, with the buffers of pipeline/buffers.h.
ShaderRun run_of(const ir::Case& subject);
/// The same for a module with so many words of plain stores, which start as `filling`.
ShaderRun run_of(const ir::Case& subject, uint32_t output_words, uint32_t filling);

} // namespace ravel::spirv
