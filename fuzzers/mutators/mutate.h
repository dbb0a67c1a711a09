#pragma once

#include "fuzzers/generators/generate.h"

namespace ravel::fuzzers {

// `mutate` and `crossover` take valid cases. They give a valid case within the options' limits, with no avoided shape,
// whose lanes all finish. It has no oracle line and no expected traces, and its values are numbered as the parser would
// number them. If the first case has declarations that obey SPIR-V's rules, so does a mutant of it.
//
// If no mutant fits the options, as when the case has an `i64` that the limits rule out, the result is generated
// afresh. Yields that were uniform need not stay so.

/// Makes one to four edits.
ir::Case mutate(const ir::Case& subject, Choices& choices, const GeneratorOptions& options = {});
/// Makes the program of `donor` run at some point in that of `host`, on its own inputs. If that does not fit the
/// options, the result is a mutant of `host`.
ir::Case crossover(const ir::Case& host, const ir::Case& donor, Choices& choices, const GeneratorOptions& options = {});

/// Removes one edge or instruction, and all that was reached only through it. Returns nothing if none of those that it
/// tries can go.
std::optional<ir::Case> trim(const ir::Case& subject, Choices& choices, const GeneratorOptions& options = {});

} // namespace ravel::fuzzers
