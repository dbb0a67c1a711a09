#pragma once

#include "oracles/llvm/toolchain/toolchain.h"
#include "oracles/oracle.h"
#include "pipeline/llvm/emit.h"

namespace ravel::llvm_ir {

/// The setting `values=phis|slots|demoted`, and what it means for the emitter.
oracles::SettingSpec values_setting();
Values chosen_values(const oracles::Settings& settings);

/// Ravel's stage `llvm`, from a case without yields to verified IR. The input must outlive it.
oracles::Stage emit_stage(const oracles::Input& input, EmitOptions options);

/// The setting `waves`, which says how reductions and scans are spelled.
oracles::SettingSpec waves_setting();
/// Refuses `waves=intrinsics` on a build that lacks them.
Result<> offers_wave_intrinsics(const Toolchain& toolchain);
/// The features of cases that a build can take in the AMDGPU flavour. `structured` says whether Ravel structurizes them
/// first.
ir::Features amdgpu_features(const Toolchain& toolchain, bool structured);

} // namespace ravel::llvm_ir
