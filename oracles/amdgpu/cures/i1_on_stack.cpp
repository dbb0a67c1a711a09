#include "oracles/amdgpu/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

/// Arguments after this many words may go on the stack. The backend passes 31 words in registers, and Ravel's emitter
/// adds some arguments of its own.
constexpr size_t register_words = 20;

size_t most_words(ir::Type type) {
  if (is_scalar(type))
    return bit_width(type) > 32 || kind(type) == ir::TypeKind::Pointer ? 2 : 1;
  size_t words = 0;
  for (uint32_t n = 0; n < length(type); ++n)
    words += most_words(member(type, n));
  return words;
}

/// The same type with an `i32` for each `i1`.
ir::Type widened(ir::Type type) {
  if (!is_aggregate(type))
    return kind(type) == ir::TypeKind::Flag ? with_element(type, ir::Type::I32) : type;
  std::vector<ir::Type> members(length(type));
  for (uint32_t n = 0; n < members.size(); ++n)
    members[n] = widened(member(type, n));
  return ir::struct_of(members);
}

bool has_bit(ir::Type type) {
  bool found = kind(type) == ir::TypeKind::Flag;
  for (uint32_t n = 0; is_aggregate(type) && n < length(type); ++n)
    found |= has_bit(member(type, n));
  return found;
}

/// Converts a value from a type to its widened one, or back.
ir::ValueId convert(const Cursor& cursor, ir::ValueId value, ir::Type to) {
  const ir::Type from = cursor.function.type(value);
  if (!is_aggregate(to))
    return from == to ? value : cursor.add(has_bit(to) ? ir::Op::Trunc : ir::Op::ZExt, to, {value});
  std::vector<ir::ValueId> members(length(to));
  for (uint32_t n = 0; n < members.size(); ++n)
    members[n] = convert(
        cursor, ir::append(cursor.function, cursor.block, ir::Op::Extract, member(from, n), {value}, n), member(to, n));
  return cursor.add(ir::Op::Compose, to, std::move(members));
}

/// The positions of the arguments or parameters that hold an `i1`, and come so late that they may not get a register.
std::vector<size_t> late_bits(const ir::Function& function, std::span<const ir::ValueId> values) {
  std::vector<size_t> positions;
  for (size_t n = 0, words = 0; n < values.size(); ++n) {
    words += most_words(function.type(values[n]));
    if (words > register_words && has_bit(function.type(values[n])))
      positions.push_back(n);
  }
  return positions;
}

bool widen_arguments(ir::FunctionId /*caller*/, const Cursor& cursor, ir::Instruction& call) {
  if (call.callees.empty())
    return false;
  const auto arguments = std::span(call.operands).subspan(call.op == ir::Op::CallIndirect ? 1 : 0);
  const std::vector<size_t> positions = late_bits(cursor.function, arguments);
  for (const size_t n : positions)
    arguments[n] = convert(cursor, arguments[n], widened(cursor.function.type(arguments[n])));
  return !positions.empty();
}

bool rewrite(ir::Case& subject) {
  for (ir::Function& function : subject.program.functions) {
    ir::Block& entry = function.blocks[ir::entry_block];
    const std::vector<ir::Instruction> body = std::exchange(entry.instructions, {});
    for (const size_t n : late_bits(function, function.parameters())) {
      const ir::ValueId old = entry.parameters[n];
      entry.parameters[n] = function.value_types.add(widened(function.type(old)));
      convert({subject.launch, function, ir::entry_block}, entry.parameters[n], function.type(old));
      entry.instructions.back().results = {old};
    }
    entry.instructions.insert(entry.instructions.end(), body.begin(), body.end());
  }
  return rewrite_instructions(subject, widen_arguments);
}

} // namespace

/// The caller stores a whole word for an `i1` that goes on the stack, and the callee does not mask it. This passes each
/// such argument as an `i32`.
oracles::Cure i1_on_stack() { return {"i1-on-stack", rewrite}; }

} // namespace ravel::cures
