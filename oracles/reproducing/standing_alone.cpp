#include "oracles/reproducing/standing_alone.h"

#include "support/replace.h"
#include "support/text.h"

#include <algorithm>
#include <cctype>

namespace ravel::oracles {
namespace {

/// The text that joins a line to the next, and any blanks after it. A trigraph may spell the backslash.
size_t continuation_length(std::string_view line) {
  const std::string_view code = line.substr(0, line.find_last_not_of(" \t\f\v") + 1);
  const size_t mark = code.ends_with('\\') ? 1 : code.ends_with("?\?/") ? 3 : 0;
  return mark == 0 ? 0 : line.size() - code.size() + mark;
}

struct Line {
  std::string written;
  /// The line with its continuations joined.
  std::string joined;

  /// A line that could end a block comment does not count as a comment.
  bool is_comment() const { return trim(joined).starts_with("//") && !joined.contains("*/"); }
};

/// A compiler takes a carriage return alone for the end of a line too.
std::vector<Line> lines_of(std::string_view source) {
  std::vector<Line> lines(1);
  const std::string text = replace_all(replace_all(without_bom(source), "\r\n", "\n"), "\r", "\n");
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const size_t continuation = continuation_length(line);
    (lines.back().written += line) += '\n';
    lines.back().joined += line.substr(0, line.size() - continuation);
    if (continuation == 0)
      lines.emplace_back();
  }
  std::erase_if(lines, [](const Line& line) { return line.is_comment(); });
  return lines;
}

/// Each string of a module, with its escapes decoded, and in lower case.
std::string strings_of(std::string_view module) {
  std::string strings;
  bool in_string = false;
  for (size_t at = 0; at < module.size(); ++at) {
    const auto escaped =
        module[at] == '\\' ? parse_unsigned("0x" + std::string(module.substr(at + 1, 2))) : std::nullopt;
    if (module[at] == '"') {
      in_string = !in_string;
      strings += '\n';
    } else if (in_string) {
      strings += escaped ? static_cast<char>(*escaped) : module[at];
      at += escaped ? 2 : 0;
    } else if (module[at] == ';') {
      at = std::min(module.find_first_of("\r\n", at), module.size());
    }
  }
  return lower_case(std::move(strings));
}

} // namespace

std::string without_line_comments(std::string_view source) {
  std::string code;
  for (const Line& line : lines_of(source))
    code += line.written;
  return code;
}

Result<> refuse_includes(std::string_view source, std::string_view file_name) {
  // Whatever a compiler might take for white space is left out.
  std::string code;
  for (const Line& line : lines_of(source))
    std::ranges::copy_if(line.joined, std::back_inserter(code), [](unsigned char c) { return std::isgraph(c) != 0; });
  // A comment may stand between a directive's mark and its name.
  for (const std::string mark : {"#", "%:", "?\?=", "*/"})
    for (const char* name : {"include", "import", "embed", "__include_macros"})
      if (code.contains(mark + name) &&
          (mark != "*/" || code.contains("#/*") || code.contains("%:/*") || code.contains("?\?=/*")))
        return error("{}: it has an #{}, and Ravel takes only a file that stands alone; put that text in its place",
                     file_name, name);
  return {};
}

Result<> refuse_assembly_includes(std::string_view module, std::string_view file_name) {
  if (!module.contains("asm"))
    return {};
  const std::string strings = strings_of(module);
  // Macros are refused too, since one could put together the name of another directive.
  for (const std::string_view directive : {".incbin", ".include", ".macro", ".irp", ".irpc"})
    for (size_t at = strings.find(directive); at != std::string::npos; at = strings.find(directive, at + 1))
      if (std::isalnum(static_cast<unsigned char>(strings[at + directive.size()])) == 0)
        return error(
            "{}: its assembly has {}, which could read another file, and Ravel takes only a file that stands alone",
            file_name, directive);
  return {};
}

} // namespace ravel::oracles
