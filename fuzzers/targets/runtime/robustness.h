#pragma once

#include <string_view>

namespace ravel::fuzzers {

// Fuzz targets for Ravel's own readers. Each takes any bytes, and aborts if Ravel's code is at fault. The sanitizers do
// most of the judging.

/// A case that parses must also print, parse again to the same text, be analysed, and run.
void exercise_case_parser(std::string_view bytes);
/// Bytecode that the verifier accepts must do on the VM what its lifted case does.
void exercise_bytecode(std::string_view bytes);
/// A module that can be read must also get through the validator and the Graphviz drawing.
void exercise_spirv_reader(std::string_view bytes);

} // namespace ravel::fuzzers
