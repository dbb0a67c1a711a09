#pragma once

#include "pipeline/spirv/validator/module.h"

#include <map>

namespace ravel::spirv {

/// What a person calls some ids, without the `%`. A name holds only letters, digits and `_.-[]`.
using Names = std::map<Id, std::string>;

/// From `OpName`, as in `12[main.b3]`.
Names debug_names(const Module& module);
/// The functions, blocks and phis as the assembly text of the module spells them. An assembler numbers them as it
/// likes.
Names source_names(const Module& module, std::string_view text);

/// A message or a drawing, with names for its ids.
std::string with_names(std::string_view text, const Names& names);

} // namespace ravel::spirv
