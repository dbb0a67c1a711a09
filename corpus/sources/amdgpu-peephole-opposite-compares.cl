// After peephole-opt, one s_bitcmp0_b32 decides the store to both elements, so both get the value or neither does.
kernel void pick(global uint* out, uint which) {
  size_t i = get_global_id(0);
  uint pair[2] = {1, 0};
  uint k = pair[which & 1];
  if (k) {
    pair[which & 1] = out[i];
    k = pair[k];
  }
  out[i] = k;
}
// ravel-replay 1 opencl:launch=2/1,args=[5 5],0
