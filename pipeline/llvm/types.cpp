#include "pipeline/llvm/types.h"

#include "ir/floats.h"
#include "support/text.h"

#include <fmt/core.h>

#include <bit>

namespace ravel::llvm_ir {

using ir::Type;
using ir::TypeKind;

std::string spell(Type type, PointerTypes pointers) {
  if (is_vector(type) || is_array(type))
    return fmt::format("{}{} x {}{}", is_array(type) ? '[' : '<', length(type), spell(member(type, 0)),
                       is_array(type) ? ']' : '>');
  if (is_aggregate(type)) {
    std::vector<std::string> members(length(type));
    for (uint32_t n = 0; n < members.size(); ++n)
      members[n] = spell(member(type, n));
    return fmt::format("{{ {} }}", join(members, ", "));
  }
  if (kind(type) == TypeKind::Pointer)
    return std::string(type == Type::FlatPointer      ? "ptr"
                       : type == Type::PrivatePointer ? pointers.stack
                                                      : pointers.buffer);
  if (kind(type) == TypeKind::Float)
    return bit_width(type) == 16 ? "half" : bit_width(type) == 32 ? "float" : "double";
  return type == Type::Ref ? "i32" : std::string(info(type).name);
}

std::string mangle(Type type) {
  return is_vector(type) ? fmt::format("v{}{}", length(type), info(type).name) : std::string(info(type).name);
}

std::string spell_constant(Type type, uint64_t bits) {
  if (!is_scalar(type) && bits == 0)
    return "zeroinitializer";
  if (is_vector(type))
    return fmt::format(
        "<{}>",
        join(std::vector(length(type), spell(element(type)) + ' ' + spell_constant(element(type), bits)), ", "));
  // LLVM spells a `float` constant with the bits of the double that has the same value.
  if (kind(type) == TypeKind::Float)
    return bit_width(type) == 16 ? fmt::format("0xH{:04X}", bits)
                                 : fmt::format("0x{:016X}", std::bit_cast<uint64_t>(ir::float_value(bits, type)));
  if (type == Type::I1)
    return bits != 0 ? "true" : "false";
  return std::to_string(ir::sign_extend(bits, type));
}

} // namespace ravel::llvm_ir
