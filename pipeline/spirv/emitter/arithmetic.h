#pragma once

#include "ir/ops.h"
#include "pipeline/spirv/emitter/builder.h"

namespace ravel::spirv::emitter {

/// Whether Vulkan has no instruction for an op on this type, so that it must be expanded first.
bool lacks(ir::Op op, ir::Type type);

/// Emits an op that works element by element, and that Vulkan does not lack. `from` is the type of its first operand.
Id emit_arithmetic(Code& code, ir::Op op, ir::Type from, ir::Type to, Words operands);

} // namespace ravel::spirv::emitter
