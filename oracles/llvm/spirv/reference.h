#pragma once

#include "oracles/spirv/tools/amber.h"

namespace ravel::llvm_spirv {

/// What a shader must do, as a judge of each form that it takes. The request must outlive it.
struct Reference {
  /// Judges IR, before the backend or between its passes.
  oracles::Judge of_ir;
  /// Judges a valid SPIR-V module.
  oracles::Judge of_module;
  std::function<spirv::ExpectedRun()> expected;
};

/// A reference by which a case's shader must leave the case's traces.
Reference case_reference(const oracles::Input& input);
/// A reference by which a file's shader must leave what its own IR leaves in the buffers of the setting `buffers`. The
/// outcome is undecided if that IR is not defined on those buffers, or is not what the backend asks for.
oracles::OrOutcome<Reference> file_reference(const oracles::Request& request);

} // namespace ravel::llvm_spirv
