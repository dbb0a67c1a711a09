#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

using ir::Op;

/// Element `position` of the result, made of the one or several elements of `source` that hold its bits.
ir::ValueId element_of(const Cursor& cursor, ir::ValueId source, ir::Type to, uint32_t position) {
  const ir::Type from = cursor.function.type(source);
  const auto part = [&](uint32_t n) {
    return is_vector(from) ? ir::append(cursor.function, cursor.block, Op::Extract, element(from), {source}, n)
                           : source;
  };
  const auto shifted = [&](Op op, ir::ValueId value, uint32_t count) {
    const ir::Type type = cursor.function.type(value);
    return cursor.add(op, type, {value, ir::append_constant(cursor.function, cursor.block, type, count)});
  };
  const uint32_t start = position * bit_width(to);
  const uint32_t width = bit_width(from);
  if (width > bit_width(to))
    return cursor.add(Op::Trunc, to, {shifted(Op::LShr, part(start / width), start % width)});
  ir::ValueId sum = cursor.add(Op::ZExt, to, {part(start / width)});
  for (uint32_t bit = width; bit < bit_width(to); bit += width)
    sum = cursor.add(Op::Or, to, {sum, shifted(Op::Shl, cursor.add(Op::ZExt, to, {part((start + bit) / width)}), bit)});
  return sum;
}

bool rewrite(ir::Case& subject) {
  return rewrite_instructions(subject, [](ir::FunctionId /*function*/, const Cursor& cursor, ir::Instruction& old) {
    if (old.op != Op::Bitcast)
      return false;
    const ir::Type from = cursor.function.type(old.operands[0]);
    const ir::Type to = cursor.function.type(old.results[0]);
    if (length(from) == length(to) || !is_integer(from) || !is_integer(to))
      return false;
    std::vector<ir::ValueId> elements;
    elements.reserve(length(to));
    for (uint32_t n = 0; n < length(to); ++n)
      elements.push_back(element_of(cursor, old.operands[0], element(to), n));
    old = {is_vector(to) ? Op::Compose : Op::Copy, old.results, std::move(elements)};
    return true;
  });
}

} // namespace

/// naga takes each `OpBitcast` to keep the number of elements. This spells one between words of two widths with shifts.
oracles::Cure bitcast_to_other_width() { return {"bitcast-to-other-width", rewrite}; }

} // namespace ravel::cures
