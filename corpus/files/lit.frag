// check: --oracle spirv-opt
// status: 0
// Textures, a shadow lookup, and discard.
#version 450
layout(location = 0) in vec3 n;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 shadowPos;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2DShadow shadow;
layout(binding = 2) uniform samplerCube env;
struct L {
  vec4 dir, col;
};
layout(binding = 3) uniform U {
  L lights[4];
  int count;
  float cutoff;
};
void main() {
  vec4 a = texture(albedo, uv);
  if (a.a < cutoff)
    discard;
  vec3 N = normalize(gl_FrontFacing ? n : -n), c = textureLod(env, N, 2).rgb * 0.1;
  for (int i = 0; i < count; i++)
    c += lights[i].col.rgb * pow(max(dot(N, lights[i].dir.xyz), 0), 8) * textureProj(shadow, shadowPos);
  color = vec4(c * a.rgb, a.a);
}
