#pragma once

#include "fuzzers/generators/generate.h"
#include "pipeline/vm/bytecode.h"

#include <string>

namespace ravel::fuzzers {

// A second generator, which writes bytecode directly. Each function keeps its promise whatever the choices are. The
// option `family` has no meaning here.

/// A valid module whose lanes all finish, and whose lifted case is within the limits.
vm::Module generate_module(Choices& choices, const GeneratorOptions& options = {});

/// A valid case within the limits, whose lanes all finish. It is lifted from a module like `generate_module`'s.
ir::Case generate_lifted_case(Choices& choices, const GeneratorOptions& options = {});

/// A `.rvb` file of a few lanes. About half are modules from `generate_module`. The others have a few edits to their
/// instructions or their bytes, so they may be rejected, or be valid and not finish.
std::string generate_bytecode(Choices& choices, const GeneratorOptions& options = {});

} // namespace ravel::fuzzers
