#pragma once

#include "fuzzers/generators/generate.h"

namespace ravel::fuzzers {

/// A valid case whose declarations pass `spirv::validate`, whatever the choices are. It draws on all that SPIR-V's
/// rules allow, and not only on what a structurizer or a front end would emit. The options' `family` is not used.
ir::Case generate_declared_case(Choices& choices, const GeneratorOptions& options = {});

/// A case like those above, with one edge or declaration moved. It is still a valid case, and may or may not be valid
/// SPIR-V.
ir::Case generate_nearly_declared_case(Choices& choices, const GeneratorOptions& options = {});

} // namespace ravel::fuzzers
