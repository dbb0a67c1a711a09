// The move of n into the result's register, after the call, becomes part of a v_swap_b32 before it. Then note
// overwrites that register.
__attribute__((noinline)) void note(global uint* log, uint value) { log[value & 7] += log[value >> 3 & 7] + value; }

__attribute__((noinline)) uint checked(global uint* log, uint n) {
  uint result = 7;
  if (n != 0) {
    note(log, n - 1);
    result = n;
  }
  return result;
}

kernel void count(global uint* out, global const uint* in) {
  size_t i = get_global_id(0);
  out[i * 16 + 8] = checked(out + i * 16, in[i]);
}
// ravel-replay 1 opencl
