#include "ids.h"

kernel void reduce(global const int* in, global int* sums, int n) {
  local int partial[128];
  int lane = LANE(x), i = GLOBAL(x);
  partial[lane] = i < n ? in[i] : 0;
  for (int step = 64; step > 0; step /= 2) {
    BARRIER();
    if (lane < step)
      partial[lane] += partial[lane + step];
  }
  if (lane == 0)
    sums[GROUP(x)] = partial[0];
}
