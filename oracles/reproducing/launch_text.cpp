#include "oracles/reproducing/launch_text.h"

#include "ir/limits.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::oracles {
namespace {

std::string dimensions(const ir::Dimensions& sizes) {
  if (sizes[2] != 1)
    return fmt::format("{}x{}x{}", sizes[0], sizes[1], sizes[2]);
  return sizes[1] != 1 ? fmt::format("{}x{}", sizes[0], sizes[1]) : std::to_string(sizes[0]);
}

std::string counted(const ir::Dimensions& sizes, std::string_view noun) {
  return fmt::format("{} {}{}", dimensions(sizes), noun, sizes == ir::Dimensions{1, 1, 1} ? "" : "s");
}

/// A large word reads best in hexadecimal.
std::string word_text(uint32_t word) { return word < 0x10000 ? std::to_string(word) : fmt::format("{:#x}", word); }

} // namespace

Result<ir::Launch> parse_launch(std::string_view text) {
  const auto malformed =
      error("launch={} is not SIZE or SIZE/COUNT, each as in 64 or 8x4x2, with at most {} lanes in a "
            "group and {} in all",
            text, ir::max_group_lanes, ir::max_lanes);
  const std::vector<std::string> halves = split(text, '/');
  ir::Launch launch;
  uint64_t lanes = 1;
  for (size_t half = 0; half < halves.size(); ++half) {
    const std::vector<std::string> sizes = split(halves[half], 'x');
    if (half > 1 || sizes.empty() || sizes.size() > 3 || std::ranges::count(halves[half], 'x') + 1 != std::ssize(sizes))
      return malformed;
    for (size_t d = 0; d < sizes.size(); ++d) {
      const uint64_t size = parse_unsigned(sizes[d]).value_or(0);
      if (size == 0 || size > (half == 0 ? ir::max_group_lanes : ir::max_lanes) / lanes)
        return malformed;
      lanes *= size;
      (half == 0 ? launch.group_size : launch.group_count)[d] = static_cast<uint32_t>(size);
    }
  }
  if (halves.empty())
    return malformed;
  return launch;
}

std::string launch_text(const ir::Launch& launch) {
  return fmt::format("{}/{}", dimensions(launch.group_size), dimensions(launch.group_count));
}

std::string launch_in_words(const ir::Launch& launch, std::string_view lane_word) {
  return fmt::format("{} of {}", counted(launch.group_count, "workgroup"), counted(launch.group_size, lane_word));
}

Result<uint64_t> parse_integer(std::string_view text, uint32_t bytes) {
  const bool negative = text.starts_with('-');
  const auto magnitude = parse_unsigned(text.substr(negative ? 1 : 0));
  const uint64_t sign = uint64_t{1} << ((8 * std::clamp(bytes, 1U, 8U)) - 1);
  if (!magnitude || bytes > 8 || *magnitude > (negative ? sign : sign + (sign - 1)))
    return error("'{}' is not an integer of {} bits", text, 8 * bytes);
  return negative ? -*magnitude : *magnitude;
}

Result<Words> parse_buffer(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) {
    std::string blanks(text.substr(1, text.size() - 2));
    std::ranges::replace(blanks, ',', ' ');
    Words words;
    for (const std::string& word : split(blanks, ' ')) {
      RAVEL_LET(number, parse_integer(word, 4));
      words.push_back(static_cast<uint32_t>(number));
    }
    return words;
  }
  constexpr std::string_view zeros = "zeros(";
  if (text.starts_with(zeros) && text.ends_with(')'))
    if (const auto count = parse_unsigned(text.substr(zeros.size(), text.size() - zeros.size() - 1));
        count && *count <= max_buffer_words)
      return Words(*count);
  return error("'{}' is not [WORD ...] or zeros(WORDS), with at most {} words", text, max_buffer_words);
}

std::string buffer_text(std::span<const uint32_t> words) {
  if (std::ranges::count(words, 0) == std::ssize(words))
    return fmt::format("zeros({})", words.size());
  std::vector<std::string> texts(words.size());
  std::ranges::transform(words, texts.begin(), word_text);
  return fmt::format("[{}]", join(texts, " "));
}

std::string buffers_text(std::span<const Words> buffers) {
  std::vector<std::string> texts(buffers.size());
  std::ranges::transform(buffers, texts.begin(), [](const Words& words) { return buffer_text(words); });
  return join(texts, ",");
}

std::string words_in_brief(std::span<const uint32_t> words) {
  constexpr ptrdiff_t long_run = 8;
  constexpr size_t max_items = 400;
  std::vector<std::string> items;
  while (!words.empty() && items.size() < max_items) {
    const ptrdiff_t zeros = std::ranges::find_if(words, [](uint32_t word) { return word != 0; }) - words.begin();
    items.push_back(zeros >= long_run ? fmt::format("{} zeros", zeros) : word_text(words[0]));
    words = words.subspan(zeros >= long_run ? zeros : 1);
  }
  return fmt::format("[{}{}]", join(items, ", "), words.empty() ? "" : ", ...");
}

} // namespace ravel::oracles
