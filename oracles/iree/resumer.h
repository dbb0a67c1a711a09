#pragma once

// iree-run-module cannot run a plain yield. It calls `iree_vm_invoke`, and there `iree_vm_resume_invoke` returns at
// once for as long as the invocation's status is DEFERRED. Only a wait clears that status, so the tool spins for ever.
// The resumer, resumer.c, is a module for that tool which begins and resumes the call itself.

#include "support/files.h"

#include <vector>

namespace ravel::iree {

std::string_view resumer_source();

/// The command that compiles the resumer's source from standard input.
std::vector<std::string> resumer_build_command(const Path& library);
/// Builds the resumer, and gives the bytes of the shared library.
Result<std::string> build_resumer();

/// What follows the compiled module on iree-run-module's command line, to run one of its exports.
std::vector<std::string> resumer_arguments(const Path& library, std::string_view function);

} // namespace ravel::iree
