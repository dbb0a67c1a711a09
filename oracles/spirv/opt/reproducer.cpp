#include "oracles/spirv/opt/reproducer.h"

#include "oracles/reproducing/script.h"
#include "oracles/spirv/opt/passes.h"

namespace ravel::spirv {
namespace {

std::vector<std::string> optimizing_lines(const oracles::Settings& settings, const std::string& environment,
                                          std::string_view patience) {
  if (const std::string& command = settings.at("command"); !command.empty())
    return {fmt::format("{}{} %t.spv %t.out.spv < %t.spv{}", patience, oracles::tool_line({"sh", "-c", command, "sh"}),
                        command.contains("$2") || command.contains("${2") ? "" : " > %t.out.spv")};
  std::vector<std::string> lines;
  for (const std::string& item : oracles::list_items(settings.at("passes")))
    lines.push_back(fmt::format("{}{} {} -o %t.out.spv", patience,
                                oracles::tool_line({"spirv-opt", "--target-env=" + environment, pass_flag(item)}),
                                lines.empty() ? "%t.spv" : "%t.out.spv"));
  return lines;
}

} // namespace

oracles::ToolScript optimizer_script(const oracles::Settings& settings, const std::string& environment,
                                     const oracles::Outcome& failure) {
  return {.lines = optimizing_lines(settings, environment, patience(failure)), .output = ""};
}

} // namespace ravel::spirv
