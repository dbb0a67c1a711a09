// The code has `v_or_b16 v3.h, v0.l, 0x100`, which ors the constant low half into the high half too.
kernel void pack(global uchar4* out, global const uint* in) {
  size_t i = get_global_id(0);
  out[i] = (uchar4)(0, 1, 1, in[i]);
}
// ravel-replay 1 opencl:cpu=gfx1100,launch=2/1,args=zeros(2),[2 2]
