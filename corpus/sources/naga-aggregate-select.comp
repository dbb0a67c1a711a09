// naga 30 refuses the OpSelect of structs that glslang makes of this for SPIR-V 1.4 and later.
#version 450
struct Range { uint low; uint high; };
layout(binding = 0) buffer Data { uint words[]; };
void main() {
  Range first = Range(words[0], words[1]);
  Range second = Range(words[2], words[3]);
  Range chosen = words[4] != 0 ? first : second;
  words[5] = chosen.high - chosen.low;
}
// ravel-replay 1 naga:spirv=1.4
