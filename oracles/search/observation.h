#pragma once

#include "oracles/search/numbers.h"

#include <vector>

namespace ravel::search {

/// A scalar that a program read from one value of its input.
struct Read {
  /// The value's position in the input.
  uint32_t value = 0;
  uint32_t offset = 0;
  Scalar scalar;
};

/// A number that the program holds.
struct Constant {
  Scalar scalar;
  uint64_t bits = 0;
};

/// The operands of a comparison, or a switch's selector and one of its cases.
struct Comparison {
  /// Names one instruction, or one case of a switch. It is the same on every run.
  uint64_t site = 0;
  Scalar scalar;
  uint64_t left = 0;
  uint64_t right = 0;
};

/// What one run of a program on an input showed. A sample of the reads and comparisons is enough.
struct Observation {
  /// Whether the run has a result that a compiler's output can be compared with.
  bool usable = false;
  /// How much of that result the run wrote, in bytes or in events, not counting what may differ legally.
  uint64_t effects = 0;
  /// A number for each thing that the run did and that some kept input should do, such as taking an edge.
  std::vector<uint64_t> goals;
  std::vector<Comparison> comparisons;
  /// The reads of buffers. The other values count as read whole.
  std::vector<Read> reads;
  /// If the run went past the end of a buffer, a read at the place where it did.
  std::optional<Read> overrun;
};

} // namespace ravel::search
