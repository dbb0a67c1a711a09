// The loads at words 1 and 4 become one load of words 1 to 4, so the second gives words 3 and 4 in place of 4 and 5.
typedef ulong __attribute__((aligned(4))) pair;
typedef ulong4 __attribute__((aligned(4))) row;

kernel void overlap(global ulong4* out, global const uint* in) {
  size_t i = get_global_id(0);
  global const uint* words = in + i * 8;
  ulong sum = *(global const pair*)(words + 1) + *(global const pair*)(words + 4);
  out[i] = *(global const row*)words + sum;
}
// ravel-replay 1 opencl
