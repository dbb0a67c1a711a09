#include "oracles/spirv/tools/subgroup_modules.h"

#include "pipeline/spirv/validator/validate.h"

#include <spirv/unified1/spirv.h>

#include <regex>

namespace ravel::spirv {
namespace {

using Words = std::span<const uint32_t>;

constexpr size_t header_words = 5;

/// The first instruction before the functions that has this opcode and fits, with its opcode's word. The result is
/// empty if there is none.
template <class Fits>
Words find_instruction(Words module, SpvOp opcode, Fits fits) {
  for (size_t at = header_words, size = 0; at < module.size(); at += size) {
    size = module[at] >> SpvWordCountShift;
    if (size == 0 || size > module.size() - at || (module[at] & SpvOpCodeMask) == SpvOpFunction)
      break;
    if ((module[at] & SpvOpCodeMask) == opcode && fits(module.subspan(at, size)))
      return module.subspan(at, size);
  }
  return {};
}

Words find_mode(Words module, std::optional<uint32_t> mode) {
  return find_instruction(module, SpvOpExecutionMode,
                          [&](Words words) { return words.size() > 2 && words[2] == mode.value_or(words[2]); });
}

} // namespace

bool fills_subgroups(Words module, uint32_t size) {
  const auto of_subgroups = [](Words words) {
    return words.size() == 2 && words[1] >= SpvCapabilityGroupNonUniform &&
           words[1] <= SpvCapabilityGroupNonUniformQuad;
  };
  const Words group = find_mode(module, SpvExecutionModeLocalSize);
  return !find_instruction(module, SpvOpCapability, of_subgroups).empty() && group.size() > 3 && group[3] % size == 0;
}

bool remove_reconvergence(std::vector<uint32_t>& module) {
  const Words mode = find_mode(module, maximally_reconverges);
  if (mode.empty())
    return false;
  const auto start = module.begin() + (mode.data() - module.data());
  module.erase(start, start + std::ssize(mode));
  return true;
}

void add_reconvergence(std::vector<uint32_t>& module) {
  if (const Words mode = find_mode(module, std::nullopt); !mode.empty())
    module.insert(module.begin() + (mode.data() + mode.size() - module.data()),
                  {(3 << SpvWordCountShift) | SpvOpExecutionMode, mode[1], maximally_reconverges});
}

bool remove_reconvergence(std::string& text) {
  if (!text.contains("MaximallyReconvergesKHR"))
    return false;
  // An empty line stays, so that errors keep their line numbers.
  static const std::regex mode(R"((^|\n)[ \t]*OpExecutionMode[ \t]+%\w+[ \t]+MaximallyReconvergesKHR\b)");
  const size_t size = text.size();
  text = std::regex_replace(text, mode, "$1");
  return text.size() != size;
}

void add_reconvergence(std::string& text) {
  static const std::regex mode(R"(( *OpExecutionMode %\w+) .*\n)");
  text = std::regex_replace(text, mode, "$&$1 MaximallyReconvergesKHR\n", std::regex_constants::format_first_only);
}

} // namespace ravel::spirv
