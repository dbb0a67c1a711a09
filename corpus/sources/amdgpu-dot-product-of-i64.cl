// The sum becomes one v_dot4_u32_u8, and its upper 32 bits are stored as zero.
kernel void dot_product(global ulong* sum, global const uchar4* a, global const uchar4* b) {
  size_t i = get_local_id(0);
  uchar4 x = a[i], y = b[i];
  sum[i] += (ulong)x.x * y.x + (ulong)x.y * y.y + (ulong)x.z * y.z + (ulong)x.w * y.w;
}
// ravel-replay 1 opencl:launch=1/1,args=[0 1],[0x01020304],[0x01020304]
