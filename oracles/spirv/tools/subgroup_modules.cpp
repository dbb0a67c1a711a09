#include "oracles/spirv/tools/subgroup_modules.h"

#include "pipeline/spirv/validator/validate.h"

#include <spirv/unified1/spirv.h>

#include <regex>
#include <utility>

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

Words find_mode(Words module, uint32_t mode) {
  return find_instruction(module, SpvOpExecutionMode,
                          [&](Words words) { return words.size() > 2 && words[2] == mode; });
}

bool replace_mode(std::vector<uint32_t>& module, uint32_t from, uint32_t to) {
  bool found = false;
  for (Words mode; !(mode = find_mode(module, from)).empty(); found = true)
    module[&mode[2] - module.data()] = to;
  return found;
}

bool replace_mode(std::string& text, const std::string& from, const std::string& to) {
  if (!text.contains(from))
    return false;
  const std::regex mode(R"(((?:^|\n)[ \t]*OpExecutionMode[ \t]+%\w+[ \t]+))" + from + R"(\b)");
  const std::string before = std::exchange(text, std::regex_replace(text, mode, "$1" + to));
  return text != before;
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
  bool found = false;
  for (Words mode; !(mode = find_mode(module, maximally_reconverges)).empty(); found = true) {
    const auto start = module.begin() + (mode.data() - module.data());
    module.erase(start, start + std::ssize(mode));
  }
  return found;
}

bool disguise_reconvergence(std::vector<uint32_t>& module) {
  return replace_mode(module, maximally_reconverges, SpvExecutionModeContractionOff);
}

bool disguise_reconvergence(std::string& text) {
  return replace_mode(text, "MaximallyReconvergesKHR", "ContractionOff");
}

void restore_reconvergence(std::vector<uint32_t>& module) {
  replace_mode(module, SpvExecutionModeContractionOff, maximally_reconverges);
}

void restore_reconvergence(std::string& text) { replace_mode(text, "ContractionOff", "MaximallyReconvergesKHR"); }

} // namespace ravel::spirv
