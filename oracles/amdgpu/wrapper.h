#pragma once

#include "support/result.h"

namespace llvm {
class Function;
}

namespace ravel::amdgpu {

/// Whether only a graphics driver can launch the function.
bool is_shader(const llvm::Function& function);

/// Whether no launch can start the function: it is not a kernel, or it is a kernel that takes a fat pointer or a
/// pointer to the stack.
bool needs_wrapper(const llvm::Function& function);

/// Refuses a function that `add_wrapper` cannot call.
Result<> can_wrap(const llvm::Function& function);

/// Adds a kernel that calls a function in each lane. A shader, a kernel, or a function with `inreg` arguments becomes a
/// function that is always inlined.
///
/// | The function's         | Comes from the kernel's                                                            |
/// | `inreg` argument       | own argument, the same in all lanes; so does a buffer's descriptor                 |
/// | pointer                | pointer, moved on by a fixed distance for each lane                                |
/// | pointer to the stack   | buffer, of which each lane's part is copied to its stack and back                  |
/// | other argument         | buffer, with an element for each lane; the result goes to a last buffer in that way |
llvm::Function& add_wrapper(llvm::Function& function);

} // namespace ravel::amdgpu
