// The load of value that is stored back to it is deleted while a phi still needs it. Clang crashes in a later pass, and
// does not with -mllvm -disable-promote-alloca-to-vector.
static bool step(global uint* in, bool started, uint2 old, uint2* next) {
  if (!started) {
    in[1]++;
    return true;
  }
  *next = old;
  return false;
}

kernel void carry(global uint* out, global uint* in) {
  uint2 value = 0;
  bool started = false;
  while (step(in, started, value, &value))
    started = true;
  out[0] = (int)value.x >> 1;
}
// ravel-replay 1 opencl
