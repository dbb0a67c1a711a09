#include "ids.h"

kernel void multiply(global const float* a, global const float* b, global float* c, int n) {
  int row = GLOBAL(y), column = GLOBAL(x);
  if (row >= n || column >= n)
    return;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
