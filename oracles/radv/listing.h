#pragma once

// What the compiler's program prints: the driver's own statistics and listings, which hold all that a launch needs.

#include "oracles/emulator/kernel.h"
#include "support/result.h"

namespace ravel::radv {

constexpr std::string_view nir_section = "NIR Shader(s)";
constexpr std::string_view aco_section = "ACO IR";
constexpr std::string_view assembly_section = "Assembly";

/// The section of the output that has this name. It is empty if there is none.
std::string_view section(std::string_view output, std::string_view name);

struct Shader {
  /// The machine code, which has no launcher yet.
  amdgpu::Kernel kernel;
  /// The SGPRs that its first instruction expects, and whether the first two are the base of scratch.
  uint32_t input_sgprs = 0;
  bool has_scratch_base = false;
};

/// An error's message holds no figures, so that like errors can be counted together.
Result<Shader> read_shader(std::string_view output, const amdgpu::Chip& chip);

} // namespace ravel::radv
