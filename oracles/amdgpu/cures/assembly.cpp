#include "oracles/amdgpu/cures/assembly.h"

#include "support/replace.h"
#include "support/text.h"

#include <sstream>

namespace ravel::cures {
namespace {

/// The second half of a dual instruction is taken for further operands, of which the first is its name.
AssemblyLine parse_line(std::string_view text) {
  text = trim(text.substr(0, text.find(';')));
  const size_t end = std::min(text.find_first_of(" \t"), text.size());
  return {std::string(text.substr(0, end)), split(replace_all(replace_all(text.substr(end), "::", ""), ",", " "), ' ')};
}

} // namespace

oracles::Cure in_assembly(std::string name, Additions (*find_additions)(std::span<const AssemblyLine>)) {
  const auto edit = [find_additions](const oracles::Artifact& assembly) -> oracles::ArtifactPtr {
    // The lines are kept as they are, since the metadata among them depends on its indentation.
    std::vector<std::string> texts;
    std::vector<AssemblyLine> lines;
    std::istringstream in(assembly.bytes());
    for (std::string text; std::getline(in, text);) {
      lines.push_back(parse_line(text));
      texts.push_back(text + '\n');
    }
    const Additions additions = find_additions(lines);
    for (const auto& [index, instruction] : additions)
      texts[index].insert(0, '\t' + instruction + '\n');
    return additions.empty() ? nullptr : oracles::make_artifact(assembly.format(), join(texts, ""));
  };
  return {.name = std::move(name), .edit = {assembler_pass, edit}};
}

} // namespace ravel::cures
