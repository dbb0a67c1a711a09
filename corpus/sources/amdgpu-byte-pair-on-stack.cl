// The pair is passed in two words of the stack, and its address is taken to be that of the first. So its second element
// reads as 0.
__attribute__((noinline)) int second(private char2* pair) {
  return (*pair).y;
}

__attribute__((noinline)) int add(int16 a, int16 b, char2 pair) {
  return a.s0 + b.s0 + second(&pair);
}

kernel void pass_pair(global int* out, global int* in) {
  out[0] = add(0, 0, (char2)((char)in[0], (char)in[1]));
}
// ravel-replay 1 opencl:launch=1/1,args=[0],[1 2]
