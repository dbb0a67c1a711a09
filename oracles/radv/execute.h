#pragma once

#include "oracles/amdgpu/loader/machine.h"
#include "oracles/radv/chips.h"
#include "oracles/spirv/evaluator/judge.h"

namespace ravel::radv {

/// A dispatch of a module, and the judge of the buffers that it leaves.
struct Trial {
  amdgpu::Dispatch dispatch;
  std::function<oracles::Outcome(std::span<const std::vector<uint32_t>>)> judge;
};

Trial trial_of_case(const oracles::Input& input);
/// What the module should leave is what the evaluator says.
oracles::OrOutcome<Trial> trial_of_file(const spirv::Module& module, const spirv::ShaderRun& run);

/// Runs the code in what the compiler's program has printed.
///
/// RADV says how many SGPRs a shader expects, but not which of the inputs its optimizer has left unused. Where several
/// choices fit, the code is wrong only if it is wrong with each of them.
oracles::Outcome execute(amdgpu::Machine& machine, std::string_view output, const Family& family,
                         const spirv::Module& module, const Trial& trial);

} // namespace ravel::radv
