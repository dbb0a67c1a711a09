#pragma once

#include "pipeline/vm/bytecode.h"
#include "support/choices.h"

#include <string>

namespace ravel::fuzzers {

/// Makes one small edit, aimed at one of the verifier's rules. The module can still be encoded, and may still be valid.
/// Every function must have an instruction, and keeps one.
void damage_module(vm::Module& module, Choices& choices);

/// Changes, adds or cuts a few bytes of a file.
std::string damage_bytes(std::string bytes, Choices& choices);

} // namespace ravel::fuzzers
