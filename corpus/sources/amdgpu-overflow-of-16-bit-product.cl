// At O0, the test looks at the upper word of a v_mad_u64_u32, so it misses that 256 * 256 overflows.
kernel void overflows(global uint *out, global const ushort *in) {
  size_t i = get_global_id(0);
  ushort product;
  out[i] = __builtin_mul_overflow(in[2 * i], in[2 * i + 1], &product);
}
// ravel-replay 1 opencl:opt=0
