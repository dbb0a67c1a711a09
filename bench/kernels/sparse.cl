#include "ids.h"

kernel void sparse(global const int* starts, global const int* columns, global const float* values,
                   global const float* x, global float* y, int rows) {
  int row = GLOBAL(x);
  if (row >= rows)
    return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k)
    sum += values[k] * x[columns[k]];
  y[row] = sum;
}
