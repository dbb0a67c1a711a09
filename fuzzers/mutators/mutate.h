#pragma once

#include "fuzzers/generators/generate.h"

namespace ravel::fuzzers {

// Both take valid cases. They give a valid case within the options' limits, with no avoided shape, whose lanes all
// finish. It has no oracle line and no expected traces, and its values are numbered as the parser's. If the first
// case has declarations that obey SPIR-V's rules, so does a mutant of it.
//
// If no mutant fits the options, as when the case has an `i64` that the limits rule out, the result is generated
// afresh. Yields that were uniform need not stay so.

/// One to four edits.
ir::Case mutate(const ir::Case& subject, Choices& choices, const GeneratorOptions& options = {});
/// The program of `donor` runs at some point in that of `host`, on its own inputs. If that does not fit the options,
/// this is a mutant of `host`.
ir::Case crossover(const ir::Case& host, const ir::Case& donor, Choices& choices, const GeneratorOptions& options = {});

/// The case less one edge or instruction, with all that only that reached. Nothing if none that it tries can go.
std::optional<ir::Case> trim(const ir::Case& subject, Choices& choices, const GeneratorOptions& options = {});

} // namespace ravel::fuzzers
