// The whole expression becomes one v_dot4_u32_u8, which adds out[i] where the source has an xor.
kernel void mix(global uint *out, global const uchar4 *a, global const uchar4 *b) {
  size_t i = get_global_id(0);
  out[i] = (a[i].x * b[i].x ^ out[i]) + a[i].y * b[i].y;
}
// ravel-replay 1 opencl
