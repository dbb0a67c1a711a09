#pragma once

#include <cstddef>

namespace ravel::growth {

/// Measures the most bytes that `new` has held since this object was made, above what it held then. Only one may exist
/// at a time.
class HeapPeak {
public:
  HeapPeak();
  size_t bytes() const;

private:
  size_t start_;
};

} // namespace ravel::growth
