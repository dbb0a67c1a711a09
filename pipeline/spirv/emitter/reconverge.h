#pragma once

#include "ir/program.h"

namespace ravel::spirv::emitter {

/// SPIR-V promises that lanes meet again at a merge block, and promises nothing of a return. So each callee that does
/// not yield, and may return from within a construct, is put behind a function that calls it inside a selection.
ir::Program reconverge_after_calls(ir::Program program);

} // namespace ravel::spirv::emitter
