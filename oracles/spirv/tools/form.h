#pragma once

// SPIR-V as what a tool takes and gives: a case's module or a user's, with the judges of what becomes of it.

#include "oracles/form.h"
#include "oracles/spirv/tools/shader_run.h"
#include "oracles/spirv/tools/stages.h"

namespace ravel::spirv {

/// Refuses a user's file that is not a valid module. One that is to be dispatched must be valid for Vulkan.
Result<> admit_module(const oracles::Input& file, const Toolchain& toolchain, bool for_vulkan = false);
/// Like `admit_module`, for any request whose settings are those of the form.
Result<> admit_subject(const oracles::Request& request, const Toolchain& toolchain);

/// The subject's placeholder `target-env` is the environment in which the module is valid, as SPIRV-Tools names it, and
/// `vulkan` is the oldest release that takes the module, as in `vulkan1.2`. `stage` is the kind of shader, as in
/// `comp`.
oracles::OrOutcome<oracles::Subject> subject_of(const oracles::Request& request, const Toolchain& toolchain);

std::shared_ptr<const oracles::FormInfo> form_info();

} // namespace ravel::spirv
