#pragma once

#include "fuzzers/generators/values.h"

// How `Values` makes floats and vectors of them.
//
// Exact floats start as small whole numbers or halves, and only those are multiplied. Variables add up the results,
// which leaves room for many steps. With IEEE's rules they start near 1, far from the subnormals, and anything goes.
// The interpreter turns down the few lanes that still get a float with no one answer.

namespace ravel::fuzzers {

ir::ValueId float_constant(Values& values, ir::Type type);
ir::ValueId float_expression(Values& values, ir::Type type, bool uniform);
ir::ValueId float_relation(Values& values, ir::Type type, bool uniform);
/// Does the work of `Values::test` by way of a float of this type.
ir::ValueId float_test(Values& values, ir::ValueId word, ir::Type type, uint32_t chance);

/// `words_to_float` makes a float from an `i32`, and `float_to_words` makes a word of some width from a float. On
/// vectors, both work element by element.
ir::ValueId words_to_float(Values& values, ir::ValueId words, ir::Type type);
ir::ValueId float_to_words(Values& values, ir::ValueId value);
/// Replaces a NaN by another value, so that the float's bits may reach the trace. It is only for IEEE floats.
ir::ValueId without_nan(Values& values, ir::ValueId value);

} // namespace ravel::fuzzers
