// The two continues become two loops with one header. machine-sink moves the v_cndmask_b32 for `first` out of the
// inner one, where vcc no longer has the bits of the lanes that left it early.
kernel void walk(global int* data) {
  size_t i = get_global_id(0);
  int x = data[i], n = 0, first;
  for (;;) {
    first = n == 0 ? -1 : 0;
    n -= first;
    if (x != 0) {
      x /= 2;
      continue;
    }
    if (data[i + 2] > n) {
      n += 2;
      continue;
    }
    break;
  }
  data[i] = first;
}
// ravel-replay 1 opencl:launch=2/1,args=[0 1 0 0]
