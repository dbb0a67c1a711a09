#pragma once

#include <cstddef>
#include <optional>

namespace ravel {

/// Where the function that holds `address` starts, as an offset into its program or library. Unlike the address, that
/// is the same in every run of one build, so it can name a function that has no symbol. It is absent if the unwinding
/// tables have no function there.
std::optional<size_t> function_offset(void* address);

} // namespace ravel
