#pragma once

// What a build's own llc shows of one pass.

#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/reproducer.h"

namespace ravel::amdgpu {

class PassDumps {
public:
  /// `module` is what llc is given.
  PassDumps(const llvm_ir::Toolchain& toolchain, const llvm_ir::Codegen& codegen, const std::string& module)
      : toolchain_(toolchain), codegen_(codegen), module_(module) {}

  /// Looks for right code by stopping the optional passes just before each run of `pass`. `is_right` judges a code
  /// object. The later dumps are then of that run.
  std::optional<oracles::Contrast> skipping(const std::string& pass,
                                            const std::function<bool(const std::string&)>& is_right);
  bool has_bisected() const { return guilty_run_.has_value(); }
  /// The IR or MIR before and after the pass.
  std::optional<oracles::Exhibit> changes_of(const std::string& pass) const;
  std::optional<oracles::Exhibit> after_selection() const;

private:
  Finished llc(std::vector<std::string> flags,
               llvm_ir::Codegen::Output output = llvm_ir::Codegen::Output::Assembly) const;

  const llvm_ir::Toolchain& toolchain_;
  const llvm_ir::Codegen& codegen_;
  const std::string& module_;
  /// Which of the pass's runs, over all functions, makes the code wrong.
  std::optional<size_t> guilty_run_;
};

} // namespace ravel::amdgpu
