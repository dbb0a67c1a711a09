// For the value 232, the shift gives the byte 244, but the maximum is folded to 127.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int value; uint result; };

void main() { result = max(uint8_t(int8_t(value) >> 1), uint8_t(127)); }
// ravel-replay 1 glsl:chip=gfx1030,passes=none
