#include "oracles/tools.h"

#include <algorithm>

namespace ravel::oracles {

const std::vector<ToolSpec>& common_tools() {
  static const std::vector<ToolSpec> tools{
      {"llvm", "the opt, llc and clang in this folder", "opt", "bin", "/usr/lib/llvm-*/bin", "llvm-cfg"},
      {"spirv-tools", "the spirv-val and spirv-opt in this folder", "spirv-opt", "bin", "", "spirv-val"},
      {"iree", "the IREE tools in this folder", "iree-compile", "bin", "", "iree"},
      {"icd", "the Vulkan driver with this manifest", "", "icd.json", "", "vulkan"}};
  return tools;
}

std::vector<ToolSpec> common_tools(std::initializer_list<std::string_view> names) {
  std::vector<ToolSpec> tools = common_tools();
  std::erase_if(tools, [&](const ToolSpec& tool) { return std::ranges::count(names, tool.name) == 0; });
  return tools;
}

std::string Tools::path(const std::string& name) const {
  const auto found = paths.find(name);
  return found == paths.end() ? std::string() : found->second;
}

Tools Tools::with(const std::string& name, const std::string& path) const {
  Tools changed = *this;
  if (path.empty())
    changed.paths.erase(name);
  else
    changed.paths[name] = path;
  return changed;
}

} // namespace ravel::oracles
