#include "oracles/chain/programs.h"

#include "support/replace.h"
#include "support/text.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <regex>

namespace ravel::chain {
namespace {

/// Longer text would overflow the stack of std::regex.
constexpr size_t max_version_bytes = 1000;

bool is_program(const Path& path) {
  std::error_code absent;
  return is_regular_file(path, absent) && access(path.c_str(), X_OK) == 0;
}

Path fetched_folder(const Tool& tool, const oracles::Tools& tools) { return Path(tools.optional_targets) / tool.name; }

/// The program to run if the user names no build. The path is empty if there is none.
Path default_program(const Tool& tool, const oracles::Tools& tools) {
  if (Path(tool.program).is_absolute())
    return tool.program;
  const char* const search = std::getenv("PATH");
  std::vector<std::string> folders = split(search != nullptr ? search : "", ':');
  if (!tools.optional_targets.empty())
    folders.insert(folders.begin(), fetched_folder(tool, tools) / "bin");
  for (const std::string& folder : folders)
    if (const Path path = Path(folder) / tool.program; is_program(path))
      return absolute(path);
  return {};
}

/// The tool's version: the first number with a dot in it that the tool prints. A distribution's build may print none,
/// so `scripts/get` leaves it in a file.
Result<std::string> ask_version(const Tool& tool, const Path& path, const oracles::Tools& tools) {
  if (!tool.version.empty())
    return tool.version;
  std::vector<std::string> words = tool.version_arguments;
  words.insert(words.begin(), path);
  RAVEL_LET(finished, run_command({words}));
  if (!finished.succeeded())
    return error("`{}` fails: {}", shell_command(words), oracles::tool_failure(finished).message);
  const Path fetched = absolute(fetched_folder(tool, tools));
  const std::string noted = path.parent_path() == fetched / "bin" ? read_file(fetched / "version").value_or("") : "";
  const std::string said = (noted + finished.output + finished.errors).substr(0, max_version_bytes);
  std::smatch number;
  return std::regex_search(said, number, std::regex(R"(\d+(\.\d+)+)")) ? number.str() : first_line(said);
}

} // namespace

CodeFiles own_files(const Chain& chain, const Step& step) {
  CodeFiles files;
  for (const std::string& word : step.arguments) {
    // An option's value stands after its equals sign.
    const Path path =
        replace_all(word.substr(word.starts_with('-') ? word.find('=') + 1 : 0), "{here}", chain.folder.string());
    if (std::error_code absent; is_regular_file(path, absent))
      files.insert(canonical(path, absent));
  }
  return files;
}

oracles::ToolSpec spec_of(const Tool& tool) {
  return {.name = tool.name, .help = "this program as " + tool.project, .place = "bin" / Path(tool.program).filename()};
}

oracles::OrUnavailable<std::vector<Program>> find_programs(const Chain& chain, const oracles::Tools& tools) {
  // A user who names a build of one of the tools has asked for the oracle.
  const bool is_asked =
      std::ranges::any_of(chain.tools, [&](const Tool& tool) { return tools.paths.contains(tool.name); });
  std::vector<Program> programs;
  for (const Tool& tool : chain.tools) {
    const Path path = tools.paths.contains(tool.name) ? Path(tools.path(tool.name)) : default_program(tool, tools);
    if (path.empty())
      return std::unexpected(
          oracles::Unavailable({fmt::format("{} was not found; {}name it with --tool {}=PATH", tool.program,
                                            tool.get.empty() ? "" : fmt::format("run {}, or ", tool.get), tool.name)},
                               is_asked));
    if (!is_program(path))
      return oracles::broken({fmt::format("{}: there is no such program, or it may not be run", path.string())});
    auto version = ask_version(tool, path, tools);
    if (!version)
      return oracles::broken(version.error());
    programs.push_back({path, *std::move(version)});
  }
  return programs;
}

} // namespace ravel::chain
