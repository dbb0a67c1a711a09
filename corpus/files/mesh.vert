// check: --oracle spirv-opt
// status: 0
// A matrix among the inputs, and a block of outputs.
#version 450
layout(location = 0) in vec3 pos;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in mat4 model;
layout(binding = 0) uniform U {
  mat4 view, proj;
  vec4 clip;
};
layout(location = 0) out O {
  vec3 n;
  vec2 uv;
  flat int id;
}
o;
void main() {
  vec4 w = model * vec4(pos, 1);
  gl_Position = proj * view * w;
  gl_ClipDistance[0] = dot(w, clip);
  o.n = normalize(mat3(model) * normal);
  o.uv = uv;
  o.id = gl_InstanceIndex;
}
