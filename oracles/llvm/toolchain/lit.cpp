#include "oracles/llvm/toolchain/lit.h"

#include "support/text.h"

namespace ravel::llvm_ir {
namespace {

/// Longer commands would overflow the stack of std::regex.
constexpr size_t max_command_bytes = 2000;

} // namespace

std::vector<std::string> run_lines(std::string_view module) {
  constexpr std::string_view marker = "RUN:";
  std::vector<std::string> lines;
  for (size_t at = module.find(marker); at != std::string_view::npos; at = module.find(marker, at + 1)) {
    // `XRUN:` is a common way to switch a line off.
    if (at != 0 && module[at - 1] >= 'A' && module[at - 1] <= 'Z')
      continue;
    if (lines.empty() || !lines.back().ends_with('\\'))
      lines.emplace_back();
    else
      lines.back().back() = ' ';
    std::string_view line = module.substr(at + marker.size(), max_command_bytes + 1);
    line = line.substr(0, line.find('\n'));
    // A line that was cut short keeps its length, so that it is left out.
    lines.back() += line.size() > max_command_bytes ? line : trim(line);
  }
  std::erase_if(lines, [](const std::string& line) { return line.size() > max_command_bytes; });
  return lines;
}

} // namespace ravel::llvm_ir
