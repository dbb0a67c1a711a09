// The block `next` branches to both entries of the cycle. After fix-irreducible, one of them reads a stale value, and
// the loop does not end.
kernel void walk(global uint* data) {
  size_t i = get_global_id(0);
  uint x = data[i], n = 0;
  if (x & 1) goto odd;
even:
  data[i + 2] = n;
  goto next;
odd:
  if (x == 1) {
    data[i] = n;
    return;
  }
next:
  n++;
  x = x >> 1 | (x == 0);
  if (x & 1) goto odd;
  goto even;
}
// ravel-replay 1 opencl:launch=2/1,args=[4 4 0 0]
