// SwiftShader of Chromium 156: atan(-0.0, 1.0) gives pi, where Vulkan allows only a value near zero. It turns x round by
// the sign bit of y, but turns the angle back only if y < 0. lavapipe is right.
#version 450
layout(binding = 0) buffer Data { float y; float x; float angle; };
void main() { angle = atan(y, x); }
// ravel-replay 1 vulkan:device=swiftshader,buffers=[0x80000000 1.0 7.0]
