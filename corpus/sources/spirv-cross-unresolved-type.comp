// SPIRV-Cross throws "Cannot resolve expression type" on the store in this loop's step, if the loop is in a callee.
#version 450
layout(binding = 0) buffer Data { uint data[]; };

void count_down() {
  for (uint left; (left = data[0]) % 8u != 0u; data[0] = left - 1u) {}
}

void main() { count_down(); }
