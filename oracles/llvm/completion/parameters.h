#pragma once

#include "oracles/llvm/completion/complete.h"

namespace llvm {
class Function;
}

namespace ravel::llvm_ir {

/// Replaces a function with one that has a parameter for each operand that it leaves to be chosen, and says whether it
/// did. Its callers pass poison for those, so the callers should be completed afterwards.
bool add_parameters(llvm::Function& function, Use use);

} // namespace ravel::llvm_ir
