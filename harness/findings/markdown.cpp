#include "harness/findings/markdown.h"

#include "harness/printable/printable.h"
#include "support/replace.h"
#include "support/text.h"

#include <fmt/core.h>

namespace ravel::harness::markdown {

std::string text(std::string_view plain) {
  std::string escaped;
  for (char c : printable(plain)) {
    if (std::string_view("\\`*_[]<>|#&~@$!").contains(c))
      escaped += '\\';
    escaped += c == '\n' ? ' ' : c;
  }
  return escaped;
}

std::string prose(std::string_view plain) {
  std::string written;
  for (const std::string& paragraph : split(printable(plain), '\n')) {
    std::string_view rest = paragraph;
    for (size_t open = rest.find('`'); open != std::string_view::npos; open = rest.find('`')) {
      const size_t close = rest.find('`', open + 1);
      if (close == std::string_view::npos || close == open + 1)
        break;
      written.append(text(rest.substr(0, open))).append(rest.substr(open, close + 1 - open));
      rest.remove_prefix(close + 1);
    }
    written.append(text(rest)).append("\n\n");
  }
  return written;
}

std::string folded(std::string_view title, std::string_view contents) {
  // A summary is HTML, and not Markdown.
  const std::string summary = replace_all(replace_all(printable(title), "&", "&amp;"), "<", "&lt;");
  return fmt::format("<details>\n<summary>{}</summary>\n\n{}\n</details>\n", replace_all(summary, "\n", " "), contents);
}

std::string block(std::string_view contents, std::string_view language) {
  std::string fence = "```";
  while (contents.contains(fence))
    fence += '`';
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, printable(contents), contents.ends_with('\n') ? "" : "\n");
}

} // namespace ravel::harness::markdown
