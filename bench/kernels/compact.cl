#include "ids.h"

kernel void compact(global const int* in, global int* out, global uint* count, int least) {
  int value = in[GLOBAL(x)];
  if (value >= least)
    out[__atomic_fetch_add(count, 1, __ATOMIC_RELAXED)] = value;
}
