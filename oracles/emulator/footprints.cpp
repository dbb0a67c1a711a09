#include "oracles/emulator/footprints.h"

namespace ravel::amdgpu {

bool Footprints::overlap(size_t memory, uint64_t offset, uint32_t bytes, uint32_t wave, bool is_store) {
  if (memory >= memories_.size())
    memories_.resize(memory + 1);
  const uint64_t last = (offset + bytes - 1) / 4;
  bool found = false;
  for (uint64_t n = offset / 4; n <= last; ++n) {
    std::vector<std::unique_ptr<Page>>& pages = memories_[memory];
    if (n / page_words >= pages.size())
      pages.resize((n / page_words) + 1);
    std::unique_ptr<Page>& page = pages[n / page_words];
    if (!page)
      page = std::make_unique<Page>();
    Word& word = (*page)[n % page_words];
    if (word.group != group_)
      word = {.group = group_, .first_wave = static_cast<uint16_t>(wave)};
    word.shared |= word.first_wave != wave;
    word.written |= is_store;
    found |= word.shared && word.written;
  }
  return found;
}

} // namespace ravel::amdgpu
