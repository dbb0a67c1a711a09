#pragma once

#include "harness/commands/loaded.h"

namespace ravel::harness {

constexpr std::string_view form_names =
    "case, structured, bytecode, llvm, amdgpu, opencl, glsl, spirv, amber, iree, reproducer, or a pass";

/// Whether the form is an oracle's reproducer, and not the output of a stage.
bool is_reproducer(std::string_view form);

/// The oracle that makes this form of a file: the one that the user names, or else the one that the form belongs to,
/// with the file's own settings if it has them. If the oracle that the file names can make the form, that one is used.
Result<Selection> oracle_for_form(std::string_view form, const Loaded& loaded, const OracleOptions& options,
                                  Registry registry);

} // namespace ravel::harness
