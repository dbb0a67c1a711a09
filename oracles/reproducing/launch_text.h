#pragma once

// How settings and reproducers spell a launch and its buffers.

#include "ir/case.h"
#include "support/result.h"

#include <span>

namespace ravel::oracles {

using Words = std::vector<uint32_t>;

constexpr uint64_t max_buffer_words = uint64_t{1} << 22;

/// Reads `SIZE` or `SIZE/COUNT`, each as in `64` or `8x4x2`. The error is about the setting `launch`.
Result<ir::Launch> parse_launch(std::string_view text);
std::string launch_text(const ir::Launch& launch);
/// A launch in words, as in `2 workgroups of 8x4 work-items`.
std::string launch_in_words(const ir::Launch& launch, std::string_view lane_word);

/// Reads a number, signed or not, that fits in `bytes` bytes, of which there are at most 8.
Result<uint64_t> parse_integer(std::string_view text, uint32_t bytes);
/// Reads `[WORD ...]` or `zeros(WORDS)`.
Result<Words> parse_buffer(std::string_view text);
std::string buffer_text(std::span<const uint32_t> words);
/// The texts of several buffers, with commas between them.
std::string buffers_text(std::span<const Words> buffers);

/// The words of a buffer, for a person to read. A long run of zeros is only counted.
std::string words_in_brief(std::span<const uint32_t> words);

/// What to fill an output buffer with, in the order to try them. A lost store of 0 does not show in zeros.
constexpr uint32_t output_fillings[] = {0, 99};

} // namespace ravel::oracles
