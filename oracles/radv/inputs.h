#pragma once

// RADV says how many SGPRs a shader expects, but not which of its sets, push constants and ids its optimizer has kept.

#include "oracles/emulator/radv_launcher.h"
#include "oracles/radv/chips.h"
#include "oracles/radv/listing.h"
#include "oracles/spirv/evaluator/interface.h"

namespace ravel::radv {

struct InputChoices {
  /// Each choice fills the shader's input registers. The likeliest comes first.
  std::vector<amdgpu::ShaderInputs> fitting;
  /// This is false if there are too many choices to try, so that the right one may be missing.
  bool is_complete = true;
};

/// With more words of push constants than this, not every choice of them is tried.
constexpr uint32_t max_words_to_permute = 10;

/// `push_words_read` has a bit for each word of the push constants that the module has been seen to need.
InputChoices input_choices(const Shader& shader, const Family& family, const spirv::Module& module,
                           const spirv::Interface& interface, uint64_t push_words_read);

} // namespace ravel::radv
