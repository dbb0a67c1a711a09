#include "fuzzers/generators/pointers.h"

#include "fuzzers/generators/floats.h"
#include "fuzzers/generators/swarm_types.h"

#include <algorithm>
#include <bit>

namespace ravel::fuzzers {
namespace {

using ir::Op;
using ir::Type;
using ir::TypeKind;
using ir::ValueId;

constexpr uint32_t memory_bytes = 4 * pointed_words;
constexpr uint32_t quarter = memory_bytes / 4;
static_assert(quarter == ir::max_alignment && size_t{2} * quarter >= ir::max_members * sizeof(uint64_t));

Type writable(Choices& choices) { return choices.one_in(2) ? Type::PrivatePointer : Type::GlobalPointer; }

ValueId advance(Values& values, ValueId pointer, ValueId steps, uint32_t stride) {
  return values.op(Op::Advance, values.type(pointer), {pointer, steps}, stride);
}

struct Place {
  ValueId pointer;
  uint32_t alignment;
};

Place place_near(Values& values, ValueId pointer, Type stored) {
  Choices& choices = values.choices();
  const uint32_t natural = std::min(std::bit_ceil(byte_size(stored)), ir::max_alignment);
  const uint32_t unit = std::min(values.swarm().alignment, choices.one_in(4) ? 1U << choices.below(5) : natural);
  if (choices.one_in(3))
    return {pointer, unit};
  const uint32_t ahead = ((2 * quarter) - byte_size(stored)) / unit;
  const uint32_t behind = quarter / unit;
  const uint32_t steps = choices.below(behind + ahead + 1) - behind;
  return {advance(values, pointer, values.constant(Type::I32, steps), unit), unit};
}

ValueId read(Values& values, Place place, Type type) {
  return values.op(Op::Read, type, {place.pointer}, place.alignment);
}

Type stored_words(Values& values) {
  const Type type = values.choices().pick(values.swarm().types);
  return kind(type) == TypeKind::Word ? type : values.choices().pick(values.swarm().scalars(TypeKind::Word));
}

Type any_pointer_type(Values& values, bool writes) {
  const Type type = values.choices().pick(values.swarm().scalars(TypeKind::Pointer));
  return writes && type == Type::UniformPointer ? writable(values.choices()) : type;
}

} // namespace

ValueId pointer_constant(Values& values, Type type) {
  Choices& choices = values.choices();
  const uint32_t alignment = values.swarm().alignment;
  const uint64_t memory = type == Type::FlatPointer && choices.one_in(2) ? ir::flat_global_bit : 0;
  return values.constant(type, memory + quarter + (uint64_t{alignment} * choices.below(quarter / alignment)));
}

ValueId word_to_pointer(Values& values, ValueId word, Type type) {
  if (type == Type::FlatPointer) {
    const ValueId first = values.op(Op::Flatten, type, {word_to_pointer(values, word, writable(values.choices()))});
    if (values.choices().one_in(3))
      return first;
    const ValueId second = pointer_constant(values, type);
    return (values.term(word) & 0x100).with(Op::Eq, 0).select(values.term(first), values.term(second)).id;
  }
  const uint32_t alignment = values.swarm().alignment;
  const ValueId start = values.constant(type, quarter);
  return advance(values, start, values.op(Op::And, word, (quarter / alignment) - 1), alignment);
}

ValueId pointer_expression(Values& values, Type type, bool uniform) {
  if (values.choices().one_in(2))
    return word_to_pointer(values, values.operand(Type::I32, uniform), type);
  if (type == Type::FlatPointer)
    return values.op(Op::Flatten, type, {values.operand(writable(values.choices()), uniform)});
  // The pointer steps forward like a cursor in a ring buffer, and wraps round at the end of its quarter.
  const ValueId cursor = values.operand(type, uniform);
  const ir::Term next = values.term(advance(values, cursor, values.constant(Type::I32, 1), values.swarm().alignment));
  const ir::Term inside = next.with(values.choices().one_in(2) ? Op::ULt : Op::Ne, uint64_t{2} * quarter);
  return inside.select(next, next.constant(quarter)).id;
}

ValueId read_through(Values& values, ValueId pointer) {
  const Type type = stored_words(values);
  return read(values, place_near(values, pointer, type), type);
}

ValueId read_anywhere(Values& values, Type type, bool uniform) {
  const ValueId pointer = values.operand(uniform ? Type::UniformPointer : any_pointer_type(values, false), uniform);
  return read(values, place_near(values, pointer, type), type);
}

void write_pointer_access(Values& values) {
  Choices& choices = values.choices();
  const uint32_t form = choices.below(4);
  const Type pointer_type = any_pointer_type(values, form != 0);
  const ValueId pointer = values.operand(pointer_type, choices.percent(values.swarm().uniform_percent));
  if (form == 0)
    return values.absorb({read_through(values, pointer), false});

  // Backends merge neighbouring accesses, so there may be several.
  const Type drawn = choices.pick(values.swarm().types);
  const bool floats = kind(drawn) == TypeKind::Float && values.swarm().has(ir::Feature::Ieee);
  const Type type = floats ? drawn : stored_words(values);
  for (uint32_t n = choices.pick(std::array{1U, 1U, 2U, 3U}); n > 0; --n) {
    const Place place = place_near(values, pointer, type);
    ValueId value = choices.one_in(5) ? values.any_constant(type) : values.operand(type, false);
    if (floats)
      value = without_nan(values, value);
    else if (form == 1)
      value = values.op(Op::Add, type, {read(values, place, type), value});
    values.effect(Op::Write, {place.pointer, value}, place.alignment);
  }
  if (form == 2)
    values.absorb({read_through(values, pointer), false});
}

void hash_memories(Values& values) {
  for (const Type type : {Type::PrivatePointer, Type::GlobalPointer})
    for (uint32_t word = values.choices().between(1, 4); word < pointed_words - 4; word += 3)
      values.hash(read(values, {values.constant(type, uint64_t{4} * word), 4}, Type::I32));
}

} // namespace ravel::fuzzers
