// The clamp becomes a v_med3_i32 between 0x8000 and 0x7fff, so 0.0 gives 32767.
kernel void to_short(global short2* out, global const float2* in) {
  size_t i = get_global_id(0);
  int2 v = (int2)((int)in[i].x, (int)in[i].y);
  v = max(min(v, (int2)(32767)), (int2)(-32768));
  out[i] = (short2)((short)v.x, (short)v.y);
}
// ravel-replay 1 opencl:launch=2/1,args=zeros(2),zeros(4)
