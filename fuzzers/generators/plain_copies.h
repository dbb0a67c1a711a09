#pragma once

#include "ir/program.h"

namespace ravel::fuzzers {

/// The spelling of a `copy` that stands for `x = y`. It is used only while a function is written: SSA form needs no
/// instruction for that, so no finished case has one.
constexpr uint64_t plain_copy = ir::copy_spellings;

/// In a function in SSA form, makes the readers of each plain copy read its operand. Then drops the computations that
/// nothing reads, such as a value that is overwritten on every path, and renumbers the values.
void fold_plain_copies(ir::Function& function);

} // namespace ravel::fuzzers
