#include "harness/findings/markdown.h"

#include "harness/printable/printable.h"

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

std::string block(std::string_view contents, std::string_view language) {
  std::string fence = "```";
  while (contents.contains(fence))
    fence += '`';
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, printable(contents), contents.ends_with('\n') ? "" : "\n");
}

} // namespace ravel::harness::markdown
