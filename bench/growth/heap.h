#pragma once

#include <cstddef>

namespace ravel::growth {

/// The most bytes that `new` has held since this was made, above what it held then. One may exist at a time.
class HeapPeak {
public:
  HeapPeak();
  size_t bytes() const;

private:
  size_t start_;
};

} // namespace ravel::growth
