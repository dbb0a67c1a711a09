#pragma once

#include "fuzzers/generators/generate.h"
#include "pipeline/vm/bytecode.h"

#include <string>

namespace ravel::fuzzers {

// A second generator, which writes bytecode directly. Each function gives its promise for any choices. Of the options,
// `family` has no meaning here.

/// A valid module whose lanes all finish, and whose lifted case is within the limits.
vm::Module generate_module(Choices& choices, const GeneratorOptions& options = {});

/// A valid case within the limits, whose lanes all finish: such a module, lifted.
ir::Case generate_lifted_case(Choices& choices, const GeneratorOptions& options = {});

/// A `.rvb` file of a few lanes. About half are such modules. The others have a few edits to their instructions or
/// their bytes, so they may be rejected, or be valid and not finish.
std::string generate_bytecode(Choices& choices, const GeneratorOptions& options = {});

} // namespace ravel::fuzzers
