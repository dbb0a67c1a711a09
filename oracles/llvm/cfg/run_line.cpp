#include "oracles/llvm/cfg/run_line.h"

#include "support/text.h"

#include <algorithm>
#include <regex>

namespace ravel::llvm_ir {
namespace {

/// Longer ones would overflow the stack of std::regex.
constexpr size_t max_command_bytes = 2000;

/// Each with its continuations.
std::vector<std::string> run_lines(std::string_view module) {
  constexpr std::string_view marker = "RUN:";
  std::vector<std::string> lines;
  for (size_t at = module.find(marker); at != std::string_view::npos; at = module.find(marker, at + 1)) {
    if (lines.empty() || !lines.back().ends_with('\\'))
      lines.emplace_back();
    else
      lines.back().back() = ' ';
    lines.back() += first_line(module.substr(at + marker.size(), max_command_bytes));
  }
  return lines;
}

Result<> check_passes(const std::string& passes, std::span<const std::string> known_passes) {
  static const std::regex wrapping(R"(<[^>]*>|\b(module|function|loop|loop-mssa)\(|\))");
  for (const std::string& pass : split(std::regex_replace(passes, wrapping, ""), ','))
    if (pass != "default" && pass != "verify" && std::ranges::count(known_passes, pass) == 0)
      return error("it has the pass '{}'", pass);
  return {};
}

} // namespace

Result<ir::Settings> run_line_settings(std::string_view module, std::span<const std::string> known_passes) {
  static const std::regex opt(R"((?:^|[\s/])opt(?:-\d+)?\s([^|]*))");
  static const std::regex plumbing(R"(['"]|<?\s*%s|\d?>\s*[%&/]\S*|\s-o\s+\S+)");
  static const std::regex flag(R"(--?([\w-]+)(?:=(\S*)|\s+([^-\s]\S*))?)");
  for (const std::string& line : run_lines(module)) {
    std::smatch command;
    if (line.size() > max_command_bytes || !std::regex_search(line, command, opt))
      continue;
    const std::string flags = std::regex_replace(" " + command.str(1), plumbing, "");
    ir::Settings settings;
    for (std::sregex_iterator found(flags.begin(), flags.end(), flag), end; found != end; ++found) {
      const std::string name = found->str(1);
      const std::string value = found->str(2) + found->str(3);
      constexpr std::string_view harmless[] = {"S",           "mtriple",        "mcpu",
                                               "verify-each", "disable-output", "opaque-pointers"};
      if (name == "passes" || name == "p")
        settings["passes"] = value;
      else if (name == "mtriple" && value.starts_with("amdg"))
        settings["target"] = "amdgpu";
      else if (std::ranges::count(harmless, name) == 0)
        return error("it has the flag -{}", name);
    }
    if (settings["passes"].empty())
      return error("it names no passes");
    RAVEL_TRY(check_passes(settings["passes"], known_passes));
    return settings;
  }
  return {};
}

} // namespace ravel::llvm_ir
