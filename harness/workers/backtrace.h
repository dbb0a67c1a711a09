#pragma once

#include <string>
#include <string_view>

namespace ravel::harness {

/// From now on, a fatal signal prints the stack to standard error before it ends this process.
void print_stack_on_crash();

/// The innermost named function of a stack printed that way, apart from the C library's, without its parameters. If
/// none has a name, as in a stripped driver, it is the innermost place in a library, such as `libx.so+0x1f`. It is
/// empty if there is neither.
std::string crashed_function(std::string_view errors);

/// Where the innermost function of this program starts, such as `program+0x1f0`, or empty. It tells apart crashes in a
/// library that is linked statically, and has no names.
std::string crashed_program_function(std::string_view errors);

} // namespace ravel::harness
