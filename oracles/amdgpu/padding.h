#pragma once

#include "oracles/plan.h"

namespace ravel::amdgpu {

/// A judge of the IR between the backend's passes that does not count the padding of a vector as poison.
///
/// `amdgpu-late-codegenprepare` pads a short vector with poison elements and casts it to an integer. By the rules of
/// the IR, that whole integer is poison, but instruction selection keeps the other elements. So that pass would take
/// the blame for every fault after it. Zeros refine poison, so IR that is still wrong with them is wrong as it stands.
oracles::Judge with_zero_padding(oracles::Judge evaluate);

} // namespace ravel::amdgpu
