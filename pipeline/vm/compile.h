#pragma once

#include "pipeline/vm/bytecode.h"
#include "support/result.h"

namespace ravel::vm {

/// Compiles a verified case. An error is a reason, with no figures, why bytecode cannot hold it.
///
/// A reference is moved at its last use, and dropped on each edge where it dies. So a frame never holds a dead one
/// across a call or a yield, and the VM never has to sweep. A yield's moves come before it.
Result<Module> compile(const ir::Case& subject);

/// The most instructions that the VM runs for one step of the case, if no frame has more registers than `frame_size`.
constexpr uint64_t max_expansion(uint32_t frame_size) { return (2 * uint64_t{frame_size}) + 4; }

} // namespace ravel::vm
