#pragma once

#include "pipeline/spirv/validator/module.h"

#include <map>

namespace ravel::spirv {

/// What a person calls some ids, without the `%`. A name holds only letters, digits and `_.-[]`.
using Names = std::map<Id, std::string>;

/// The names that `OpName` gives, each after its id's number, as in `12[main.b3]`.
Names debug_names(const Module& module);
/// The names of the functions, blocks and phis in the module's assembly text. Ids would not help its reader, since an
/// assembler numbers them as it likes.
Names source_names(const Module& module, std::string_view text);

/// Replaces the ids in a message or a drawing by their names.
std::string with_names(std::string_view text, const Names& names);

} // namespace ravel::spirv
