#pragma once

#include "oracles/oracle.h"

namespace ravel::spirv {

/// The AmberScript that dispatches the shader called `shader` for a case, and expects its traces. Its names end in
/// `number`.
std::string amber_dispatch(const oracles::Input& input, size_t number);

/// The oldest version of Vulkan, as `amber -v` spells it, that takes a module of SPIR-V 1.N without extensions.
std::string_view amber_api(uint32_t minor_version);

/// Comments for the end of a reproducer whose command makes a module of SPIR-V 1.N. They hold the script round it.
std::string amber_comments(const oracles::Input& input, uint32_t minor_version, bool has_int64);
/// The shell command that writes that script with the module in it, as `repro.amber`, and runs it.
std::string amber_command(std::string_view reproducer, const std::string& disassembler, std::string_view module,
                          uint32_t minor_version);

} // namespace ravel::spirv
