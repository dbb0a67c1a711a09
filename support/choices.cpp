#include "support/choices.h"

#include <algorithm>
#include <numeric>

namespace ravel {

uint64_t Choices::take_bytes(size_t width) {
  width = std::min(width, bytes_.size());
  uint64_t value = 0;
  for (size_t i = 0; i < width; ++i)
    value |= uint64_t{bytes_[i]} << (8 * i);
  bytes_ = bytes_.subspan(width);
  return value;
}

size_t Choices::weighted(std::span<const uint32_t> weights) {
  uint32_t rest = below(std::accumulate(weights.begin(), weights.end(), size_t{0}));
  size_t position = 0;
  while (rest >= weights[position])
    rest -= weights[position++];
  return position;
}

} // namespace ravel
