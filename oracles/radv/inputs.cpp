#include "oracles/radv/inputs.h"

#include <algorithm>
#include <bit>
#include <set>

namespace ravel::radv {
namespace {

using amdgpu::ShaderInputs;

/// Each choice costs a run on the emulator, and all are run only if the code fails.
constexpr size_t max_choices = 600;

bool reads(const spirv::Module& module, spv::BuiltIn wanted) {
  return std::ranges::any_of(module.globals(), [&](const spirv::Instruction& instruction) {
    return instruction.opcode == spv::Op::OpDecorate && instruction.operands.size() == 3 &&
           spv::Decoration{instruction.operands[1]} == spv::Decoration::BuiltIn &&
           spv::BuiltIn{instruction.operands[2]} == wanted;
  });
}

uint64_t lowest(uint64_t mask, int count) {
  while (std::popcount(mask) > count)
    mask &= ~std::bit_floor(mask);
  return mask;
}

/// The ways to choose `count` of `words` words. If there are too many words, only those near to what was read: RADV
/// keeps the lowest words if it has no room for all.
std::set<uint64_t> push_choices(uint32_t words, int count, uint64_t read) {
  std::set<uint64_t> masks;
  if (words <= max_words_to_permute) {
    for (uint64_t mask = 0; mask >> words == 0; ++mask)
      masks.insert(mask);
  } else {
    masks.insert(lowest(read, count));
    for (uint32_t first = 0; first < words; ++first)
      for (uint32_t second = 0; second <= first; ++second)
        masks.insert(lowest(read ^ ((uint64_t{1} << first) | (uint64_t{1} << second)), count));
  }
  std::erase_if(masks, [&](uint64_t mask) { return std::popcount(mask) != count; });
  return masks;
}

/// Each choice of the inputs that follow the push constants, the fullest first.
std::vector<ShaderInputs> system_choices(const Shader& shader, const Family& family, const spirv::Module& module) {
  using enum ShaderInputs::GroupCount;
  enum : uint8_t { Z = 1, Y = 2, X = 4, Info = 8, Count = 16, All = 31 };
  // From gfx12 on, the ids take no SGPRs.
  const uint32_t possible =
      All & ~(family.chip.generation >= 12 ? X | Y | Z : 0) & ~(reads(module, spv::BuiltIn::NumWorkgroups) ? 0 : Count);
  std::vector<ShaderInputs> choices;
  for (int32_t used = All; used >= 0; --used)
    if ((used & ~possible) == 0)
      choices.push_back({.scratch_base = shader.has_scratch_base,
                         .group_count = (used & Count) == 0     ? Absent
                                        : family.count_by_value ? ByValue
                                                                : ByAddress,
                         .group_id = {(used & X) != 0, (used & Y) != 0, (used & Z) != 0},
                         .group_info = (used & Info) != 0});
  return choices;
}

} // namespace

InputChoices input_choices(const Shader& shader, const Family& family, const spirv::Module& module,
                           const spirv::Interface& interface, uint64_t push_words_read) {
  uint32_t all_sets = 0;
  for (const spirv::Resource& resource : interface.resources)
    all_sets |= resource.is_buffer() ? 1U << resource.binding.set : 0;
  const spirv::Resource* const push = interface.find(spirv::push_constants);
  const auto words = static_cast<uint32_t>(push == nullptr ? 0 : std::min<uint64_t>((push->fixed_bytes + 3) / 4, 64));

  InputChoices choices{.is_complete = words <= max_words_to_permute};
  std::map<uint32_t, std::set<uint64_t>> masks_by_count;
  const auto add = [&](ShaderInputs inputs) {
    const uint32_t others = inputs.registers(family.chip);
    if (others > shader.input_sgprs || shader.input_sgprs - others > words)
      return;
    const auto [masks, is_new] = masks_by_count.try_emplace(shader.input_sgprs - others);
    if (is_new)
      masks->second = push_choices(words, static_cast<int>(masks->first), push_words_read);
    for (const uint64_t mask : masks->second) {
      inputs.push_words = mask;
      choices.fitting.push_back(inputs);
    }
  };
  for (uint32_t sets = all_sets, is_last = 0; is_last == 0; is_last = sets == 0 ? 1 : 0, sets = (sets - 1) & all_sets)
    for (ShaderInputs inputs : system_choices(shader, family, module)) {
      inputs.sets = sets;
      add(inputs);
      inputs.push_address = true;
      if (words != 0)
        add(inputs);
    }

  // The likeliest choices go first. A shader seldom loses a set, and is seldom given a word that it does not read.
  std::ranges::stable_sort(choices.fitting, {}, [&](const ShaderInputs& inputs) {
    const uint64_t kept =
        inputs.push_address ? lowest(push_words_read, std::popcount(inputs.push_words)) : push_words_read;
    return (3 * std::popcount(inputs.sets ^ all_sets)) + std::popcount(inputs.push_words ^ kept) +
           (inputs.push_address ? 1 : 0);
  });
  if (choices.fitting.size() > max_choices) {
    choices.fitting.resize(max_choices);
    choices.is_complete = false;
  }
  return choices;
}

} // namespace ravel::radv
