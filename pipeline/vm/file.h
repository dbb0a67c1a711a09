#pragma once

#include "pipeline/vm/bytecode.h"
#include "support/result.h"

#include <string>
#include <string_view>

namespace ravel::vm {

/// The bytes of a `.rvb` file. The instructions must be well shaped, but the module need not be valid.
std::string encode(const Module& module);
/// The inverse of `encode`. It is safe on any bytes, and does not verify the module. An error starts with the byte's
/// offset.
Result<Module> decode(std::string_view bytes);

/// Decodes a file, or assembles it if it is text. It does not verify. An error starts with the file's name.
Result<Module> load(std::string_view bytes, std::string_view file = "<bytecode>");
/// As `load`, and also verifies the module.
Result<Module> load_verified(std::string_view bytes, std::string_view file = "<bytecode>");

} // namespace ravel::vm
