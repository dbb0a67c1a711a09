#include "oracles/spirv/evaluator/lane.h"
#include "pipeline/spirv/validator/spelling.h"

#include <algorithm>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;
using Reason = Incident::Reason;

void copy(std::span<const Cell> from, std::span<Cell> to) {
  std::copy_n(from.begin(), std::min(from.size(), to.size()), to.begin());
}

/// A part of a composite. Its position must be within the bounds.
Type::Member member_at(const Type& type, uint32_t position) {
  return type.members.empty() ? Type::Member{type.element, position * type.stride} : type.members[position];
}

} // namespace

std::span<Cell> Lane::cells(Id value) {
  const Slot& slot = layout_.slot(value);
  return {cells_.data() + slot.offset, slot.cells()};
}

Lane::Scalar Lane::read(Id value, uint32_t component) const {
  const Slot& slot = layout_.slot(value);
  const Cell* cell = cells_.data() + slot.offset + (size_t{component} * slot.type->stride);
  if (slot.type->width <= 32)
    return {cell->bits & ones(slot.type->width), cell->undefined};
  return {cell[0].bits | (uint64_t{cell[1].bits} << 32), cell[0].undefined || cell[1].undefined};
}

void Lane::write(Id value, uint32_t component, Scalar scalar) {
  const Slot& slot = layout_.slot(value);
  Cell* cell = cells_.data() + slot.offset + (size_t{component} * slot.type->stride);
  cell[0] = {static_cast<uint32_t>(scalar.bits & ones(slot.type->width)), scalar.undefined};
  if (slot.type->width > 32)
    cell[1] = {static_cast<uint32_t>(scalar.bits >> 32), scalar.undefined};
}

void Lane::compute(const Instruction& instruction) {
  const auto operands = instruction.operands;
  const Id result = instruction.result;
  if (const Arithmetic* arithmetic = find_arithmetic(instruction.opcode))
    return apply(*arithmetic, result, operands);
  switch (instruction.opcode) {
  // An OpUndef's cells are undefined from the start. Lanes take turns, so memory is always in order.
  case Op::OpUndef:
  case Op::OpMemoryBarrier:
  case Op::OpNop:
  case Op::OpLine:
  case Op::OpNoLine:
    return;
  case Op::OpVariable:
    if (operands.size() > 1)
      return store(result, cells(operands[1]));
    std::ranges::fill(memory(result), Cell{machine_.dispatch.junk, true});
    return;
  case Op::OpLoad:
    return copy(memory(operands[0]), cells(result));
  case Op::OpStore:
    return store(operands[0], cells(operands[1]));
  case Op::OpCopyMemory:
    return store(operands[0], memory(operands[1]));
  case Op::OpAccessChain:
  case Op::OpInBoundsAccessChain:
    return access_chain(instruction);
  case Op::OpBitcast:
    // Narrow components have a cell each, so they cannot be regrouped.
    if (cells(operands[0]).size() != cells(result).size())
      return lacks(instruction);
    [[fallthrough]];
  case Op::OpCopyObject:
    return copy(cells(operands[0]), cells(result));
  case Op::OpSelect:
    return select(instruction);
  case Op::OpAll:
  case Op::OpAny:
    return fold_booleans(instruction);
  case Op::OpCompositeConstruct:
    return construct(instruction);
  case Op::OpCompositeExtract:
    return copy(part(operands[0], operands.subspan(1)), cells(result));
  case Op::OpCompositeInsert:
    copy(cells(operands[1]), cells(result));
    return copy(cells(operands[0]), part(result, operands.subspan(2)));
  case Op::OpVectorExtractDynamic:
  case Op::OpVectorInsertDynamic:
    return index_vector(instruction);
  case Op::OpVectorShuffle:
    return shuffle(instruction);
  case Op::OpExtInst:
    return extended(instruction);
  default:
    return lacks(instruction);
  }
}

void Lane::apply(const Arithmetic& arithmetic, Id result, std::span<const Id> operands) {
  Scalars scalars{.width = layout_.slot(operands[0]).type->width};
  const uint64_t absorbing = arithmetic.absorbs == Arithmetic::Absorbs::Ones ? ones(scalars.width) : 0;
  for (uint32_t component = 0; component < layout_.slot(result).type->count; ++component) {
    bool undefined = false;
    bool settled = false;
    for (size_t n = 0; n < operands.size(); ++n) {
      const Scalar operand = read(operands[n], component);
      scalars.bits.at(n) = operand.bits;
      undefined |= operand.undefined;
      settled |= arithmetic.absorbs != Arithmetic::Absorbs::Nothing && !operand.undefined && operand.bits == absorbing;
    }
    const std::optional<uint64_t> bits = arithmetic.compute(scalars);
    write(result, component, {bits.value_or(machine_.dispatch.junk), !bits || (undefined && !settled)});
  }
}

void Lane::extended(const Instruction& instruction) {
  const auto operands = instruction.operands;
  if (const Arithmetic* arithmetic = operands[0] == layout_.glsl_set ? find_glsl_arithmetic(operands[1]) : nullptr)
    apply(*arithmetic, instruction.result, operands.subspan(2));
  else if (std::ranges::count(layout_.ignored_sets, operands[0]) == 0)
    stop(Reason::Unsupported,
         fmt::format("the evaluator lacks the extended instruction {}", spell_extended(operands[1])));
}

void Lane::select(const Instruction& instruction) {
  const auto result = cells(instruction.result);
  const auto if_true = cells(instruction.operands[1]);
  const auto if_false = cells(instruction.operands[2]);
  const size_t cells_per_condition = result.size() / layout_.slot(instruction.operands[0]).type->count;
  for (size_t n = 0; n < result.size(); ++n) {
    const Scalar condition = read(instruction.operands[0], static_cast<uint32_t>(n / cells_per_condition));
    result[n] = condition.bits != 0 ? if_true[n] : if_false[n];
    if (condition.undefined)
      result[n].undefined = if_true[n].undefined || if_false[n].undefined || if_true[n].bits != if_false[n].bits;
  }
}

/// One defined component that is true settles `OpAny`, and one that is false settles `OpAll`.
void Lane::fold_booleans(const Instruction& instruction) {
  const uint64_t settling = instruction.opcode == Op::OpAny ? 1 : 0;
  Scalar result{settling ^ 1, false};
  for (uint32_t n = 0; n < layout_.slot(instruction.operands[0]).type->count; ++n) {
    const Scalar component = read(instruction.operands[0], n);
    if (component.bits == settling && !component.undefined)
      return write(instruction.result, 0, component);
    result = {component.bits == settling ? settling : result.bits, result.undefined || component.undefined};
  }
  write(instruction.result, 0, result);
}

void Lane::construct(const Instruction& instruction) {
  const Type& type = *layout_.slot(instruction.result).type;
  // A vector may be built from shorter vectors.
  const bool is_vector = type.width != 0;
  size_t filled = 0;
  for (uint32_t n = 0; n < instruction.operands.size(); ++n) {
    const auto value = cells(instruction.operands[n]);
    copy(value, cells(instruction.result).subspan(is_vector ? filled : member_at(type, n).offset));
    filled += value.size();
  }
}

void Lane::shuffle(const Instruction& instruction) {
  const auto operands = instruction.operands;
  const uint32_t in_first = layout_.slot(operands[0]).type->count;
  for (uint32_t n = 0; const uint32_t source : operands.subspan(2))
    write(instruction.result, n++,
          source == UINT32_MAX ? Scalar{machine_.dispatch.junk, true}
          : source < in_first  ? read(operands[0], source)
                               : read(operands[1], source - in_first));
}

/// An index that is undefined or out of range gives an undefined result.
void Lane::index_vector(const Instruction& instruction) {
  const auto operands = instruction.operands;
  const Scalar index = read(operands.back());
  const uint32_t count = layout_.slot(operands[0]).type->count;
  const bool valid = !index.undefined && index.bits < count;
  const Scalar undefined{machine_.dispatch.junk, true};
  if (instruction.opcode == Op::OpVectorExtractDynamic)
    return write(instruction.result, 0, valid ? read(operands[0], static_cast<uint32_t>(index.bits)) : undefined);
  for (uint32_t n = 0; n < count; ++n)
    write(instruction.result, n, !valid ? undefined : n == index.bits ? read(operands[1]) : read(operands[0], n));
}

std::span<Cell> Lane::part(Id composite, std::span<const uint32_t> indexes) {
  Slot slot = layout_.slot(composite);
  for (const uint32_t position : indexes) {
    const Type::Member member = member_at(*slot.type, position);
    slot = {member.type, slot.offset + member.offset};
  }
  return {cells_.data() + slot.offset, slot.cells()};
}

/// A pointer out of bounds is an error only when it is used, since an optimizer may compute one early.
void Lane::access_chain(const Instruction& instruction) {
  const auto base = cells(instruction.operands[0]);
  Cell region = base[0];
  Cell offset = base[1];
  const Type* type = layout_.slot(instruction.operands[0]).type->element;
  for (const Id operand : instruction.operands.subspan(1)) {
    const Scalar position = read(operand);
    const uint64_t bound = !type->members.empty() ? type->members.size()
                           : type->count != 0     ? type->count
                                                  : (INT32_MAX - offset.bits) / std::max(type->stride, 1U);
    const Type::Member member = member_at(*type, position.bits < bound ? static_cast<uint32_t>(position.bits) : 0);
    if (position.bits >= bound)
      region.bits = out_of_bounds;
    offset = {offset.bits + member.offset, offset.undefined || position.undefined};
    type = member.type;
  }
  copy(std::array{region, offset}, cells(instruction.result));
}

std::span<Cell> Lane::memory(Id pointer, bool writes) {
  const Cell region = cells(pointer)[0];
  const Cell offset = cells(pointer)[1];
  const Type& type = *layout_.slot(pointer).type->element;
  if (region.undefined || offset.undefined)
    used_undefined("is an address");
  std::span<Cell> all;
  if (region.bits == lane_region) {
    all = cells_;
  } else if (region.bits == group_region) {
    all = machine_.group_cells;
  } else if (region.bits >= first_buffer && region.bits - first_buffer < machine_.buffers.size()) {
    if (!type.dense)
      stop(Reason::Unsupported, "the evaluator lacks buffer accesses with padding or parts of words");
    all = machine_.buffers[region.bits - first_buffer];
  }
  if (size_t{offset.bits} + type.cells > all.size()) {
    stop(Reason::Fault, "an access is out of bounds");
    return {};
  }
  const std::span<Cell> words = all.subspan(offset.bits, type.cells);
  if (machine_.dispatch.finds_races && region.bits != lane_region)
    for (const Cell& word : words)
      if ((region.bits == group_region ? machine_.group_accesses : machine_.buffer_accesses)
              .races(word, number_, writes))
        stop(Reason::Race, "two lanes race for one word");
  return words;
}

void Lane::store(Id pointer, std::span<const Cell> value) {
  if (cells(pointer)[0].bits >= first_buffer && std::ranges::any_of(value, &Cell::undefined))
    used_undefined("is stored in a buffer");
  copy(value, memory(pointer, true));
}

} // namespace ravel::spirv::evaluator
