#include "pipeline/spirv/validator/environment.h"

#include "pipeline/spirv/validator/module.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

struct Environment {
  std::string_view name;
  uint32_t minor_version;
};

// clang-format off
constexpr Environment environments[] = {
    {"spv1.0", 0}, {"spv1.1", 1}, {"spv1.2", 2}, {"spv1.3", 3}, {"spv1.4", 4}, {"spv1.5", 5}, {"spv1.6", 6},
    {"vulkan1.0", 0}, {"vulkan1.1", 3}, {"vulkan1.1spv1.4", 4}, {"vulkan1.2", 5}, {"vulkan1.3", 6}, {"vulkan1.4", 6},
    {"opengl4.0", 0}, {"opengl4.1", 0}, {"opengl4.2", 0}, {"opengl4.3", 0}, {"opengl4.5", 0},
    {"opencl1.2", 0}, {"opencl2.0", 0}, {"opencl2.1", 0}, {"opencl2.2", 2},
    {"opencl1.2embedded", 0}, {"opencl2.0embedded", 0}, {"opencl2.1embedded", 0}, {"opencl2.2embedded", 2},
};
// clang-format on

} // namespace

Result<uint32_t> newest_version(std::string_view environment) {
  const auto* found = std::ranges::find(environments, environment, &Environment::name);
  if (found != std::end(environments))
    return version_word(1, found->minor_version);
  std::string known;
  for (const Environment& row : environments)
    known += fmt::format(" {}", row.name);
  return error("no environment is called '{}'; these are:{}", environment, known);
}

std::string environment_of_text(std::string_view text) {
  for (const std::string& line : split(without_bom(text), '\n')) {
    if (!line.starts_with(';'))
      break;
    const std::vector<std::string> parts = split(line.substr(1), ':');
    if (parts.size() == 2 && (parts[0] == "env" || parts[0] == "Version"))
      return parts[0] == "env" ? parts[1] : "spv" + parts[1];
  }
  return "spv1.6";
}

} // namespace ravel::spirv
