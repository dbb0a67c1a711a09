// The continue stands in three switches, and does not reach the next round of the loop. With two switches it does.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  uint a = data[i], sum = 0u;
  for (uint n = 0u; n < 3u; n++) {
    switch (a & 1u) {
    case 0u:
      switch (a & 2u) {
      case 0u:
        switch (n) {
        case 0u:
          continue;
        }
        sum += 1u;
      }
      sum += 10u;
    }
    sum += 100u;
  }
  data[i] = sum;
}
// ravel-replay 1 glsl:device=mesa-latest,passes=none
