#pragma once

#include <string>
#include <string_view>

namespace ravel::llvm_ir {

/// Rewrites what LLVM 23 and later print in a new way into what the linked library reads, line for line. The meaning is
/// kept, or loses only what promises nothing, or becomes a wider promise, which can only make some inputs of an
/// original unusable. New syntax with a new meaning is left as it is, and so still fails to parse.
std::string respell_for_linked(std::string_view text);

} // namespace ravel::llvm_ir
