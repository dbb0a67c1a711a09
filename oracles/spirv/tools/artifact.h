#pragma once

#include "oracles/oracle.h"
#include "oracles/spirv/tools/toolchain.h"
#include "pipeline/spirv/validator/module.h"

namespace ravel::spirv {

/// An artifact of format `Spirv`, whose text is its disassembly.
oracles::ArtifactPtr make_module_artifact(std::string bytes);
oracles::ArtifactPtr make_module_artifact(std::span<const uint32_t> words);

/// The module in any artifact of format `Spirv`. A module that cannot be read is invalid output.
oracles::OrOutcome<Module> read_module(const oracles::Artifact& artifact);

/// A user's `.spv` or `.spvasm` as a binary module in the host's byte order. The error names the file.
Result<std::string> module_of_file(const oracles::Input& input, const Toolchain& toolchain);

} // namespace ravel::spirv
