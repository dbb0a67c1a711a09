#pragma once

#include <string_view>

namespace ravel::amdgpu {

/// Loads any bytes as a code object, and runs its `kernel` on a few lanes. Whatever the outcome, the loader and the
/// emulator must not crash, and must give the same outcome twice.
void exercise_code_object(std::string_view bytes);

} // namespace ravel::amdgpu
