#pragma once

#include "fuzzers/generators/values.h"

// How `Values` makes vectors, structs and arrays, and takes them apart.

namespace ravel::fuzzers {

ir::ValueId constant_composite(Values& values, ir::Type type);
ir::ValueId fresh_composite(Values& values, ir::Type type, bool uniform);
/// Makes an insertion, a shuffle, or a value put together from members.
ir::ValueId composite_expression(Values& values, ir::Type type, bool uniform);
/// Extracts one member, which for a vector may be picked at run time.
ir::ValueId any_member(Values& values, ir::ValueId whole, bool uniform);
/// Does the work of `Values::convert` where one of the types is not a scalar.
ir::ValueId convert_composite(Values& values, ir::ValueId value, ir::Type to);
/// Does the work of `Values::mix` for an aggregate, on some of its members.
void mix_aggregate(Values& values, ir::ValueId variable, ir::ValueId value);

} // namespace ravel::fuzzers
