#pragma once

#include "pipeline/spirv/emitter/instructions.h"

// These three emit the ops in which lanes interact. `expand_waves` must have run.

namespace ravel::spirv::emitter {

Id emit_wave_op(FunctionContext& context, Code& code, const ir::Instruction& instruction);
void emit_barrier(Code& code, const ir::SharedMemory& memory);
/// `position` is the id of the word's position in shared memory, which is already in range.
void emit_shared_access(FunctionContext& context, Code& code, const ir::Instruction& instruction, Id position);

} // namespace ravel::spirv::emitter
