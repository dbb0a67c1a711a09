#include "pipeline/spirv/validator/names.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace ravel::spirv {
namespace {

constexpr size_t longest_name = 64;

std::string plain(std::string_view name) {
  std::string text(name.substr(0, longest_name));
  std::ranges::replace_if(
      text, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '.' && c != '-'; }, '_');
  return text;
}

/// The words of assembly text, without its comments and strings.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ';') {
      at = std::min(text.find('\n', at), text.size());
    } else if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"';)
        at += text[at] == '\\' ? 2 : 1;
    } else if (std::isspace(static_cast<unsigned char>(text[at])) == 0) {
      tokens.push_back(text.substr(at, text.find_first_of(" \t\r\n;\"", at) - at));
      at += tokens.back().size() - 1;
    }
  }
  return tokens;
}

} // namespace

Names debug_names(const Module& module) {
  Names names;
  for (const Instruction& global : module.globals())
    if (global.opcode == spv::Op::OpName && global.operands.size() > 1)
      names[global.operands[0]] =
          fmt::format("{}[{}]", global.operands[0], plain(literal_string(global.operands.subspan(1))));
  return names;
}

Names source_names(const Module& module, std::string_view text) {
  std::vector<Id> ids;
  for (const Function& function : module.functions()) {
    ids.push_back(function.definition->result);
    for (const Block& block : function.blocks) {
      ids.push_back(block.label);
      for (const Instruction& instruction : block.instructions)
        if (instruction.opcode == spv::Op::OpPhi)
          ids.push_back(instruction.result);
    }
  }
  const std::vector<std::string_view> tokens = tokens_of(text);
  std::vector<std::string_view> spellings;
  for (size_t at = 2; at < tokens.size(); ++at)
    if (tokens[at] == "OpFunction" || tokens[at] == "OpLabel" || tokens[at] == "OpPhi")
      spellings.push_back(tokens[at - 2].substr(1));

  // The counts differ if the text gives instructions as raw words.
  Names names;
  if (spellings.size() == ids.size())
    for (size_t at = 0; at < ids.size(); ++at)
      names[ids[at]] = plain(spellings[at]);
  return names;
}

std::string with_names(std::string_view text, const Names& names) {
  std::string named;
  for (size_t sigil = text.find('%'); sigil != std::string_view::npos; sigil = text.find('%')) {
    named += text.substr(0, sigil + 1);
    text.remove_prefix(sigil + 1);
    Id id = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), id).ptr;
    if (const auto name = names.find(id); name != names.end() && end != text.data()) {
      named += name->second;
      text.remove_prefix(end - text.data());
    }
  }
  return named += text;
}

} // namespace ravel::spirv
