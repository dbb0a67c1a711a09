#include "oracles/llvm/toolchain/printed_modules.h"

#include <algorithm>

namespace ravel::llvm_ir {
namespace {

constexpr std::string_view first_words = "; ModuleID = ";

/// Whether LLVM starts such a line outside a function's body. Only a comment can be a banner or the next module.
bool is_top_level(std::string_view line) {
  constexpr std::string_view starts[] = {"\n",
                                         " ",
                                         "@",
                                         "%",
                                         "$",
                                         "!",
                                         "^",
                                         "define ",
                                         "declare ",
                                         "attributes #",
                                         "target ",
                                         "module asm",
                                         "source_filename",
                                         "uselistorder"};
  if (line.starts_with(';'))
    return !line.starts_with(first_words) && !line.starts_with("; ***");
  return std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); });
}

/// The length of the module at the start of the text. It is zero if the tool died within a function.
size_t module_length(std::string_view text) {
  const auto after = [&](std::string_view ending, size_t from) {
    const size_t found = text.find(ending, from);
    return found == std::string_view::npos ? 0 : found + ending.size();
  };
  size_t end = after("\n", 0);
  while (end != 0 && end < text.size() && is_top_level(text.substr(end)))
    end = after(text.substr(end).starts_with("define ") ? "\n}\n" : "\n", end);
  return end;
}

} // namespace

PrintedModules printed_modules(std::string_view errors) {
  PrintedModules printed;
  for (size_t start = 0; (start = errors.find(first_words)) != std::string_view::npos;) {
    const size_t length = module_length(errors.substr(start));
    if (length == 0)
      break;
    printed.modules.push_back({errors.substr(0, start), errors.substr(start, length)});
    errors.remove_prefix(start + length);
  }
  printed.rest = errors;
  return printed;
}

} // namespace ravel::llvm_ir
