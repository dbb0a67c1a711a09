#include "oracles/reproducing/script.h"

#include "oracles/reproducing/standing_alone.h"
#include "support/files.h"
#include "support/replace.h"
#include "support/text.h"

#include <cstdlib>

namespace ravel::oracles {
namespace {

constexpr std::string_view stem = "repro";
constexpr uint32_t command_seconds = 30;

std::string expand(std::string_view line, std::string_view file_name) {
  std::string text;
  for (size_t at = line.find('%'); at != std::string_view::npos && at + 1 < line.size(); at = line.find('%')) {
    text += line.substr(0, at);
    text += line[at + 1] == 's' ? file_name : line[at + 1] == 't' ? stem : "%";
    line.remove_prefix(at + 2);
  }
  return text += line;
}

} // namespace

std::string_view comment_mark(Format format) {
  if (format == Format::Mlir || format == Format::OpenCl || format == Format::Glsl)
    return "//";
  return format == Format::Amber ? "#" : ";";
}

std::string as_comments(std::string_view text, Format format, std::string_view tag) {
  std::string comments;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    comments += fmt::format("{}{}{}{}\n", comment_mark(format), tag, line.empty() ? "" : " ", line);
  }
  return comments;
}

std::string without_comments(std::string_view text, Format format) {
  std::string code;
  const bool is_like_c = format == Format::OpenCl || format == Format::Glsl;
  const std::string source = is_like_c ? without_line_comments(text) : "";
  for (text = is_like_c ? source : without_bom(text); !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    // SPIR-V's text gives its version in a comment, which must stay.
    const bool is_comment =
        !is_like_c && trim(line).starts_with(comment_mark(format)) && !line.starts_with("; Version:");
    if (!is_comment && !(code.empty() && trim(line).empty()))
      (code += line) += '\n';
  }
  code.resize(std::min(code.find_last_not_of("\r\n") + 2, code.size()));
  return code;
}

std::string lines_tagged(Format format, std::string_view tag) {
  return fmt::format("sed -n 's|^{}{} ||p' %s", comment_mark(format), tag);
}

std::string tool_line(std::vector<std::string> words) {
  words[0] = Path(words[0]).filename();
  return literal(shell_command(words));
}

std::string literal(std::string_view text) { return replace_all(text, "%", "%%"); }

std::string as_command(std::span<const std::string> lines, Format format) {
  return expand(join(lines, " &&\n"), fmt::format("{}{}", stem, extension(format)));
}

Reproducer scripted(Format format, std::span<const std::string> lines, std::string_view body) {
  body = without_bom(body);
  // Amber recognises its language by the first line, so that line stays first.
  const size_t heading = body.starts_with("#!") ? body.find('\n') + 1 : 0;
  std::string text(body.substr(0, heading));
  for (const std::string& line : lines)
    text += as_comments("RUN: " + line, format);
  // lit takes a `RUN:` from anywhere in a line, up to this mark.
  if (body.contains("RUN:"))
    text += as_comments("END.", format);
  return {.file_name = fmt::format("{}{}", stem, extension(format)),
          .text = text.append(body.substr(heading)),
          .command = as_command(lines, format),
          .format = format};
}

std::optional<CommandRun> run_beside(const Reproducer& reproducer, const std::string& command) {
  const auto folder = TemporaryFolder::create();
  // Another release's tools may come later in the search path, and must not stand in for a build whose folder is
  // missing.
  if (std::error_code absent; reproducer.tool_folders.empty() || !folder ||
                              !std::filesystem::is_directory(reproducer.tool_folders[0], absent) ||
                              !write_file(folder->path() / reproducer.file_name, reproducer.text))
    return std::nullopt;
  for (const Path file : reproducer.companions) {
    std::error_code taken;
    create_symlink(file, folder->path() / file.filename(), taken);
  }
  std::string path;
  for (const std::string& tools : reproducer.tool_folders)
    path += std::filesystem::absolute(tools).string() + ':';
  const char* inherited = std::getenv("PATH");
  const auto finished =
      run_command({{"sh", "-c", "exec 2>&1; cd \"$0\" && " + command, folder->path()}, {}, command_seconds},
                  std::array{fmt::format("PATH={}{}", path, inherited != nullptr ? inherited : "/usr/bin"),
                             std::string("FILECHECK_OPTS=-dump-input=never")});
  // In a pipe, the shell's complaint is all that shows of a missing program.
  if (!finished || finished->end == Finished::End::TimedOut || finished->output.contains(": not found\n") ||
      finished->output.contains(": command not found\n"))
    return std::nullopt;
  return CommandRun{!finished->succeeded(), finished->output};
}

Reproducer first_that_fails(std::vector<Reproducer> choices, const Circumstances& circumstances) {
  if (circumstances.thorough && !circumstances.failure.timed_out)
    for (Reproducer& choice : choices) {
      choice.run = choice.runs_elsewhere ? std::nullopt : run_beside(choice, choice.command);
      if (choice.run && choice.run->failed)
        return std::move(choice);
    }
  return std::move(choices.front());
}

} // namespace ravel::oracles
