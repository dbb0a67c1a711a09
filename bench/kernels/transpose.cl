#include "ids.h"

__attribute__((reqd_work_group_size(8, 8, 1))) kernel void transpose(global const float* in, global float* out, int n) {
  local float tile[8][9];
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x < n && y < n)
    tile[LANE(y)][LANE(x)] = in[y * n + x];
  BARRIER();
  x = GROUP(y) * 8 + LANE(x);
  y = GROUP(x) * 8 + LANE(y);
  if (x < n && y < n)
    out[y * n + x] = tile[LANE(x)][LANE(y)];
}
