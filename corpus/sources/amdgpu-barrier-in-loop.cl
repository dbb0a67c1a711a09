// The loop ends with a ds_write_b32 and starts with an s_barrier, and there is no s_waitcnt between them.
kernel void rotate_ring(global uint* data, uint rounds) {
  local uint ring[128];
  size_t i = get_local_id(0);
  uint value = i;
  ring[i] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    value += ring[(i + 64) % 128];
    barrier(CLK_LOCAL_MEM_FENCE);
    ring[i] = value;
  } while (--rounds);
  data[i] = value;
}
// ravel-replay 1 opencl:launch=128/1,args=zeros(128),3
