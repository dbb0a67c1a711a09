#pragma once

#include "ir/types.h"

namespace ravel::llvm_ir {

/// The types of pointers to a lane's own memory and to the buffers, as in `ptr addrspace(5)`.
struct PointerTypes {
  std::string_view stack = "ptr";
  std::string_view buffer = "ptr";
};

std::string spell(ir::Type type, PointerTypes pointers = {});
/// A number's or a vector's type as an intrinsic's name spells it, such as `v2f16`.
std::string mangle(ir::Type type);
/// Spells a constant of any type but a pointer.
std::string spell_constant(ir::Type type, uint64_t bits);

} // namespace ravel::llvm_ir
