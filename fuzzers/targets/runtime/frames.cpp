#include "fuzzers/targets/runtime/frames.h"

// clang-format off
#define RAVEL_ROW(X, high) \
  X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7) \
  X(high##8) X(high##9) X(high##a) X(high##b) X(high##c) X(high##d) X(high##e) X(high##f)
#define RAVEL_BYTES(X) \
  RAVEL_ROW(X, 0) RAVEL_ROW(X, 1) RAVEL_ROW(X, 2) RAVEL_ROW(X, 3) RAVEL_ROW(X, 4) RAVEL_ROW(X, 5) RAVEL_ROW(X, 6) \
  RAVEL_ROW(X, 7) RAVEL_ROW(X, 8) RAVEL_ROW(X, 9) RAVEL_ROW(X, a) RAVEL_ROW(X, b) RAVEL_ROW(X, c) RAVEL_ROW(X, d) \
  RAVEL_ROW(X, e) RAVEL_ROW(X, f)
// clang-format on

// The stores keep the functions from being merged, and the call from becoming a jump. A namespace would lengthen the
// names. NOLINTBEGIN(misc-use-anonymous-namespace)
static volatile int last_frame;
#define RAVEL_FRAMES(byte)                                                                                             \
  [[gnu::noinline]] static void k##byte() {                                                                            \
    last_frame = 0x##byte;                                                                                             \
    __builtin_trap();                                                                                                  \
  }                                                                                                                    \
  [[gnu::noinline]] static void p##byte(void (*inner)()) {                                                             \
    inner();                                                                                                           \
    last_frame = 0x##byte;                                                                                             \
  }
RAVEL_BYTES(RAVEL_FRAMES)
// NOLINTEND(misc-use-anonymous-namespace)

namespace ravel::fuzzers {

void trap_under_frames(uint64_t key) {
#define RAVEL_INNER(byte) k##byte,
#define RAVEL_OUTER(byte) p##byte,
  static constexpr void (*inner[])() = {RAVEL_BYTES(RAVEL_INNER)};
  static constexpr void (*outer[])(void (*)()) = {RAVEL_BYTES(RAVEL_OUTER)};
  outer[(key >> 8) & 0xff](inner[key & 0xff]);
  __builtin_trap();
}

} // namespace ravel::fuzzers
