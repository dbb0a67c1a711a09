// ACO is given a b2i64, and says "Unknown NIR ALU instr".
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint ready; uint limit; uint result; };

void main() {
  uint tries = 0u;
  uint64_t n = 0ul;
  for (;;) {
    tries++;
    if ((ready & 1u) == 0u) continue;
    if (++n >= limit) break;
    tries = 0u;
  }
  result = tries;
}
// ravel-replay 1 glsl:chip=gfx1030,passes=none
