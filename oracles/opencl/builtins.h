#pragma once

#include <string>
#include <string_view>

namespace ravel::opencl {

/// Clang only declares OpenCL's built-in functions, and a device library defines them. This function stands in for such
/// a library. It gives the overloads of each function that the source calls and does not define, with each definition
/// on one line.
std::string builtins_for(std::string_view source);

} // namespace ravel::opencl
