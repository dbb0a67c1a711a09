#pragma once

// Blame, signatures and known issues call a pass by one name, whichever release runs it and however it is reported.

#include <string>
#include <string_view>

namespace ravel::llvm_ir {

/// Ravel's name for a pass that a build reports by its argument (`lowerswitch`), by its description (`Machine code
/// sinking`), by its class (`EarlyCSEPass`), or with parameters (`early-cse<memssa>`). Others keep their names.
std::string pass_name(std::string_view reported);

/// The innermost pass in the stack dump of a tool that died, as that tool reports it. It is empty if the dump names
/// none.
std::string_view running_pass(std::string_view errors);

} // namespace ravel::llvm_ir
