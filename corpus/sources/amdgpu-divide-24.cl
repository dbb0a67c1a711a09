// At -O0 the quotient is cut to the 24 bits of the dividend, so -8388608 / -1 is negative.
kernel void negate(global int* data) {
  data[0] = (data[0] >> 8) / -1;
}
// ravel-replay 1 opencl:opt=0,launch=1/1,args=[0x80000000]
