#pragma once

#include "oracles/spirv/tools/shader_run.h"
#include "oracles/spirv/tools/stages.h"

namespace ravel::spirv {

/// The stages from a case to a module, given the emitter's options.
using StagesFor = std::function<std::vector<oracles::Stage>(const EmitOptions&)>;

/// A case's module with no stores, with plain stores, and with its trace. Each comes with the settings of a dispatch of
/// each of `variations`, which differ from the case only in their inputs. With no variations, each module comes once,
/// and is not run.
std::vector<oracles::Standalone> lean_modules(const oracles::Request& request, EmitOptions options,
                                              const StagesFor& stages, std::span<const oracles::Input> variations);

/// A binary module as text, in which the types, the constants and the buffers have names. Other ids keep their numbers,
/// which messages use. There is nothing for a file that is text already.
std::vector<oracles::Standalone> tidier(const oracles::Request& request);

/// A module as a reproducer has it: a file's own text, or else its disassembly, with numbers for ids.
Result<std::string> reproducer_text(const oracles::Input& input, std::string_view module);
/// The line of a script that assembles that text as `%t.spv`.
std::string assembling_line(std::string_view module);

/// Why a reproducer is valid in an environment, and if it is known to be, why it is defined.
std::string validity_in_words(std::string_view environment, bool defined);

} // namespace ravel::spirv
