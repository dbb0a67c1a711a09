// naga 30 takes the OpBitcast that glslang makes of unpackUint2x32 to give one 64-bit word, and refuses its use.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(binding = 0) buffer Data { uint words[]; };
void main() {
  uvec2 halves = unpackUint2x32(uint64_t(words[0]) * uint64_t(words[1]));
  words[2] = halves.y;
}
// ravel-replay 1 naga
