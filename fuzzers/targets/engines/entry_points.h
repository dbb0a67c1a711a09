#pragma once

// The functions that libFuzzer and AFL++'s driver look for.

#include <cstddef>
#include <cstdint>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::weak]] int LLVMFuzzerInitialize(int* count, char*** arguments);
/// Returning -1 keeps the input out of libFuzzer's corpus.
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size, const uint8_t* second, size_t second_size,
                                 uint8_t* out, size_t max_size, unsigned seed);
}
// NOLINTEND(readability-identifier-naming)

namespace ravel::fuzzers {

inline std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

} // namespace ravel::fuzzers
