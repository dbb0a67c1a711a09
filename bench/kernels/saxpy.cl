#include "ids.h"

kernel void saxpy(global float* y, global const float* x, float a, int n) {
#pragma clang fp contract(fast)
  int i = GLOBAL(x);
  if (i < n)
    y[i] += a * x[i];
}
