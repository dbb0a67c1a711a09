#pragma once

#include "oracles/emulator/chip.h"
#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/settings.h"
#include "pipeline/llvm/emit.h"
#include "pipeline/resume/lower.h"

namespace ravel::amdgpu {

/// What runs before the backend.
enum class Pipeline : uint8_t { Backend, Default, ThinLto, FullLto };

/// The check of a user's file has two halves, compiling it and running it. This says which of them are made.
enum class Only : uint8_t { Both, Compile, Run };

/// The oracle's settings, as its stages need them.
struct Options {
  /// This is null for a chip that the emulator lacks.
  const Chip* chip = nullptr;
  llvm_ir::Codegen codegen;
  Pipeline pipeline = Pipeline::Backend;
  Only only = Only::Both;
  bool structured = false;
  resume::Storage frame = resume::Storage::Values;
  llvm_ir::EmitOptions emit;

  /// One of LLVM's standard pipelines at this level, such as `default` or `lto-pre-link`.
  llvm_ir::Passes passes(std::string_view name) const;
  bool is_lto() const { return pipeline == Pipeline::ThinLto || pipeline == Pipeline::FullLto; }
  llvm_ir::Passes pre_link_passes() const {
    return passes(pipeline == Pipeline::ThinLto ? "thinlto-pre-link" : "lto-pre-link");
  }
  /// The passes that run just before the backend, if any do.
  llvm_ir::Passes last_passes() const {
    return passes(pipeline == Pipeline::ThinLto ? "thinlto" : is_lto() ? "lto" : "default");
  }
};

std::vector<oracles::SettingSpec> setting_specs();
/// Refuses a setting's value that the build lacks.
Result<> offers(const llvm_ir::Toolchain& toolchain, const std::string& key, const std::string& value);
/// Draws a chip that the build knows and that has the wave size, and a wave size that the chip has.
oracles::Settings draw_chip(Choices& choices, oracles::Settings given,
                            const std::function<bool(const std::string& cpu)>& is_offered);
/// Draws a chip as `draw_chip` does, and also the other settings that depend on one another.
oracles::Settings draw_target(Choices& choices, oracles::Settings given, const llvm_ir::Toolchain& toolchain);
/// Every setting must be present. `has_calls` says whether the program needs the calling convention's registers.
Options read_options(const oracles::Settings& settings, bool has_calls);

} // namespace ravel::amdgpu
