#pragma once

// Describes a finding in the words that compiler developers use.

#include "harness/findings/finding_folder.h"

namespace ravel::harness {

/// The project, its component, the symptom and the trigger, as in `LLVM AMDGPU: wrong code from si-fold-operands on
/// input with a loop`.
std::string title_of(const FindingFiles& files, const oracles::OracleInfo& info);

/// For each shape of the case that looks as if it might be invalid or undefined: the rule by which it is not, in the
/// language of the reproducer.
std::vector<std::string_view> rules_for_shapes(const FindingFiles& files);

} // namespace ravel::harness
