#pragma once

#include "oracles/spirv/evaluator/values.h"

// Made-up textures. A texel is a function of the image, the sampler, the kind of lookup and all its operands, so a tool
// that changes any of them changes the result. The function is smooth, so a coordinate that is only rounded differently
// moves it no further than its error says.

namespace ravel::spirv::evaluator {

/// Samples, fetches, gathers, or reads an attachment. Returns false if the instruction does none of those.
bool look_up_texture(const Instruction& instruction, const Layout& layout, Values& values);

} // namespace ravel::spirv::evaluator
