#pragma once

// The form for tools that read and write LLVM IR. It supplies a case's module or a user's, and judges the output.

#include "oracles/form.h"
#include "oracles/llvm/cfg/reproducer.h"
#include "oracles/llvm/evaluator/compare.h"

namespace ravel::llvm_ir {

/// The settings that say how a case is written, and which function of a file is compared.
std::vector<oracles::SettingSpec> form_settings();
ir::Limits form_limits(const oracles::Settings& settings);

extern const Target amdgpu_target;
/// The AMDGPU target, if there is a setting `target` and it asks for that.
std::optional<Target> target_of(const oracles::Settings& settings);

// In the functions below, `reach` is how much of a user's module the tool may change.

Result<> admit_subject(const oracles::Request& request, const Toolchain& toolchain, Reach reach);
oracles::Subject subject_of(const oracles::Request& request, const Toolchain& toolchain, Reach reach);
/// The module for a reproducer, with no passes yet.
oracles::OrOutcome<PassTest> test_of(const oracles::Request& request, Reach reach,
                                     const oracles::Circumstances& circumstances);

std::shared_ptr<const oracles::FormInfo> form_info();

} // namespace ravel::llvm_ir
