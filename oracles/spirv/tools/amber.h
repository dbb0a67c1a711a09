#pragma once

#include "oracles/spirv/samples/samples.h"

namespace ravel::spirv {

/// A dispatch, with what it must leave in each buffer.
struct ExpectedRun {
  ShaderRun run;
  /// The expected contents of the buffers. This is empty if nothing is expected.
  std::vector<std::vector<uint32_t>> buffers;
  /// If set, the pipeline requires subgroups of this size.
  std::optional<uint32_t> subgroup_size;
  /// If set, the evaluation that gave `buffers`. Its marks say which words may differ.
  std::optional<Evaluation> reference;
  /// A buffer that the interface does not have is bound as a storage buffer.
  Interface interface;
  /// The message of the failure to show. If it names a word that no range describes, its wrong bits are ruled out.
  std::string failure;
};

/// Evaluates a run for what it must leave. It is undecided as for `reference_run`, and also if an inexact value steers
/// the run. It is a skip if the shader is not a compute shader with only buffers.
oracles::OrOutcome<ExpectedRun> expected_run(const Module& module, const ShaderRun& run,
                                             const BlockWatcher& watcher = {});
/// The dispatch in which a driver has failed. It expects nothing unless that dispatch is a sure sample's.
ExpectedRun expected_run(const Samples& samples, const Sample* sample, const oracles::Outcome& failure);

/// An AmberScript that runs a shader of SPIR-V 1.N, given as text. It asks the device for the capabilities.
std::string amber_script(std::string_view shader, uint32_t minor_version, std::span<const spv::Capability> capabilities,
                         std::span<const ExpectedRun> runs);
std::vector<spv::Capability> capabilities_of(const Module& module);

/// The oldest Vulkan that takes SPIR-V 1.N without extensions, as in `1.2`.
std::string_view oldest_vulkan(uint32_t minor_version);
/// The piece of a reproducer's script that runs an AmberScript, without the validation layer, which may be missing.
std::string amber_line(uint32_t minor_version, std::string_view file);

/// For a reproducer whose script compiles a module: the lines that then run it, and the comments that those read.
struct AmberRun {
  std::vector<std::string> lines;
  std::string comments;
};
AmberRun amber_run(std::string_view module_file, uint32_t minor_version, std::span<const spv::Capability> capabilities,
                   const ExpectedRun& expected, oracles::Format format = oracles::Format::SpirvText);
/// What goes before `amber_line` to pick a project's driver, with a blank at its end. It is empty if the project is not
/// a known driver.
std::string driver_selection(std::string_view project);

} // namespace ravel::spirv
