#pragma once

#include <string_view>

namespace ravel::fuzzers {

// Each takes any bytes, and aborts if Ravel's own code is at fault. Most of the judging is the sanitizers'.

/// A case that parses must also print, parse again to the same text, be analysed, and run.
void exercise_case_parser(std::string_view bytes);
/// Bytecode that the verifier accepts must do on the VM what its lifted case does.
void exercise_bytecode(std::string_view bytes);
/// A module that is read must be judged and drawn.
void exercise_spirv_reader(std::string_view bytes);

} // namespace ravel::fuzzers
