#pragma once

#include <string>
#include <string_view>

namespace ravel::harness {

/// From now on, a fatal signal prints the stack to standard error before it ends this process.
void print_stack_on_crash();

/// The innermost named function of a stack printed that way, apart from the C library's, without its parameters.
/// If none has a name, as in a stripped driver, the innermost place in a library, such as `libx.so+0x1f`. Or empty.
std::string crashed_function(std::string_view errors);

} // namespace ravel::harness
