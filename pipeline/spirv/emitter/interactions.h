#pragma once

#include "pipeline/spirv/emitter/instructions.h"

// The ops in which lanes interact, after `expand_waves`.

namespace ravel::spirv::emitter {

Id emit_wave_op(FunctionContext& context, Code& code, const ir::Instruction& instruction);
void emit_barrier(Code& code, const ir::SharedMemory& memory);
/// `position` is in range.
void emit_shared_access(FunctionContext& context, Code& code, const ir::Instruction& instruction, Id position);

} // namespace ravel::spirv::emitter
