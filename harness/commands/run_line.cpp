#include "harness/commands/run_line.h"

#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

/// As in `-passes=a,b` or `--passes=a,b`.
std::optional<std::string> flag_value(std::span<const std::string> words, std::string_view flag) {
  for (const std::string& word : words)
    if (const size_t start = word.find_first_not_of('-');
        start != 0 && start != std::string::npos && word.substr(start).starts_with(flag))
      return word.substr(start + flag.size());
  return std::nullopt;
}

} // namespace

std::optional<ir::OracleChoice> run_line_choice(std::string_view module) {
  constexpr std::string_view marker = "RUN:";
  for (size_t at = module.find(marker); at != std::string_view::npos; at = module.find(marker, at + 1)) {
    std::string line = first_line(module.substr(at + marker.size()));
    std::erase_if(line, [](char c) { return c == '\'' || c == '"'; });
    const std::vector<std::string> words = split(line, ' ');
    const auto passes = flag_value(words, "passes=");
    if (!passes || passes->empty() || std::ranges::none_of(words, [](const std::string& word) {
          return word == "opt" || word.ends_with("/opt") || word.starts_with("opt-");
        }))
      continue;
    ir::OracleChoice choice{"llvm-cfg", {{"passes", *passes}}};
    if (flag_value(words, "mtriple=").value_or("").starts_with("amdg"))
      choice.settings["target"] = "amdgpu";
    return choice;
  }
  return std::nullopt;
}

} // namespace ravel::harness
