// -32513 / 15 gives -2168, and not -2167.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int value; int quotient; };

void main() { quotient = int16_t(value) / int16_t(15); }
// ravel-replay 1 glsl:buffers=[-32513 0],chip=gfx1030,passes=none
