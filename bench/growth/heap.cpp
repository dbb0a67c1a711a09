#include "bench/growth/heap.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

size_t held = 0;
size_t peak = 0;

} // namespace

void* operator new(size_t size) {
  void* block = std::malloc(size);
  if (!block)
    std::abort();
  held += malloc_usable_size(block);
  peak = std::max(peak, held);
  return block;
}

void operator delete(void* block) noexcept {
  held -= malloc_usable_size(block);
  std::free(block);
}

void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }

namespace ravel::growth {

HeapPeak::HeapPeak() : start_(peak = held) {}

size_t HeapPeak::bytes() const { return peak - start_; }

} // namespace ravel::growth
