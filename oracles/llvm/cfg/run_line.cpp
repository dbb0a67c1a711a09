#include "oracles/llvm/cfg/run_line.h"

#include "oracles/llvm/toolchain/lit.h"
#include "support/text.h"

#include <algorithm>
#include <regex>

namespace ravel::llvm_ir {
namespace {

/// The lines are limited in number because each costs a whole check.
constexpr size_t max_lines = 4;

Result<> check_passes(const std::string& passes, std::span<const std::string> known_passes) {
  static const std::regex wrapping(R"(<[^>]*>|\b(module|function|loop|loop-mssa)\(|\))");
  for (const std::string& pass : split(std::regex_replace(passes, wrapping, ""), ','))
    if (pass != "default" && pass != "verify" && std::ranges::count(known_passes, pass) == 0)
      return error("it has the pass '{}'", pass);
  return {};
}

/// The pass that a flag of the old pass manager, or a level, stands for.
std::optional<std::string> pass_of_flag(const std::string& name, std::span<const std::string> known_passes) {
  if (name.size() == 2 && name[0] == 'O' && std::string_view("0123sz").contains(name[1]))
    return fmt::format("default<{}>", name);
  if (name == "lowerswitch")
    return "lower-switch";
  return std::ranges::count(known_passes, name) != 0 ? std::optional(name) : std::nullopt;
}

bool is_harmless(const std::string& name) {
  constexpr std::string_view names[] = {"S", "mtriple", "mcpu", "disable-output", "opaque-pointers"};
  return name.starts_with("verify") || std::ranges::count(names, name) != 0;
}

Result<RunLine> read_flags(const std::string& flags, std::span<const std::string> known_passes) {
  static const std::regex flag(R"(--?([\w-]+)(?:=(\S*)|\s+([^-\s]\S*))?)");
  RunLine line;
  std::vector<std::string> passes;
  for (std::sregex_iterator found(flags.begin(), flags.end(), flag), end; found != end; ++found) {
    const std::string name = found->str(1);
    const std::string value = found->str(2) + found->str(3);
    if (name == "passes" || name == "p")
      passes = {value};
    else if (const auto pass = pass_of_flag(name, known_passes))
      passes.push_back(*pass);
    else if (name == "mtriple" && value.starts_with("amdg"))
      line.settings["target"] = "amdgpu";
    else if (!is_harmless(name))
      line.left_out.push_back("-" + name);
  }
  const std::string& pipeline = line.settings["passes"] = join(passes, ",");
  if (pipeline.empty())
    return error("it names no passes{}", line.left_out.empty() ? "" : " that Ravel knows");
  RAVEL_TRY(check_passes(pipeline, known_passes));
  return line;
}

} // namespace

Result<std::vector<RunLine>> read_run_lines(std::string_view module, std::span<const std::string> known_passes) {
  static const std::regex opt(R"((?:^|[\s/])opt(?:-\d+)?\s([^|]*))");
  static const std::regex plumbing(R"(['"]|<?\s*%s|\d?>\s*[%&/]\S*|\s-o\s+\S+)");
  std::vector<RunLine> taken;
  std::optional<Error> refusal;
  for (const std::string& text : run_lines(module)) {
    std::smatch command;
    if (taken.size() == max_lines || !std::regex_search(text, command, opt))
      continue;
    auto line = read_flags(std::regex_replace(" " + command.str(1), plumbing, ""), known_passes);
    if (!line && !refusal)
      refusal = line.error();
    if (line && std::ranges::count(taken, line->settings, &RunLine::settings) == 0)
      taken.push_back(*std::move(line));
  }
  if (taken.empty() && refusal)
    return std::unexpected(*refusal);
  return taken;
}

} // namespace ravel::llvm_ir
