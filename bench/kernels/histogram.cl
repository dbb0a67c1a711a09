#include "ids.h"

kernel void histogram(global const uchar* pixels, global uint* bins, uint n) {
  local uint own[64];
  if (LANE(x) < 64)
    own[LANE(x)] = 0;
  BARRIER();
  if (GLOBAL(x) < n)
    __atomic_fetch_add(&own[pixels[GLOBAL(x)] >> 2], 1, __ATOMIC_RELAXED);
  BARRIER();
  if (LANE(x) < 64)
    __atomic_fetch_add(&bins[LANE(x)], own[LANE(x)], __ATOMIC_RELAXED);
}
