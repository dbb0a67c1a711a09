#include "oracles/spirv/evaluator/lane.h"

#include <algorithm>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;
using Semantics = spv::MemorySemanticsMask;

constexpr std::pair<Op, Combination> combining_atomics[] = {
    {Op::OpAtomicIAdd, Combination::Add},  {Op::OpAtomicSMin, Combination::SMin}, {Op::OpAtomicUMin, Combination::UMin},
    {Op::OpAtomicSMax, Combination::SMax}, {Op::OpAtomicUMax, Combination::UMax}, {Op::OpAtomicAnd, Combination::And},
    {Op::OpAtomicOr, Combination::Or},     {Op::OpAtomicXor, Combination::Xor},
};

/// An atomic, with all the ways to add and subtract brought to one form.
struct Update {
  Op opcode;
  Scalar operand{};
  Scalar comparator{};
};

Update update_of(const Instruction& instruction, const Values& values) {
  const auto operands = instruction.operands;
  switch (instruction.opcode) {
  case Op::OpAtomicLoad:
    return {Op::OpAtomicLoad};
  case Op::OpAtomicIIncrement:
    return {Op::OpAtomicIAdd, {1}};
  case Op::OpAtomicIDecrement:
    return {Op::OpAtomicIAdd, {UINT64_MAX}};
  case Op::OpAtomicISub:
    return {Op::OpAtomicIAdd, {-values.read(operands[3]).bits, values.read(operands[3]).marks}};
  case Op::OpAtomicCompareExchange:
  case Op::OpAtomicCompareExchangeWeak:
    return {Op::OpAtomicCompareExchange, values.read(operands[4]), values.read(operands[5])};
  default:
    return {instruction.opcode, values.read(operands[3])};
  }
}

Scalar updated(const Update& update, uint32_t width, Scalar old) {
  for (const auto& [opcode, combination] : combining_atomics)
    if (opcode == update.opcode)
      return combine(combination, width, old, update.operand);
  if (update.opcode != Op::OpAtomicCompareExchange)
    return update.operand;
  const Scalar chosen = old.bits == update.comparator.bits ? update.operand : old;
  return {chosen.bits, chosen.marks | from_bits(old.marks | update.comparator.marks)};
}

/// Whether a store leaves what is there already. Two inexact floats must also stand for the same range of values.
bool leaves_alike(const Cell& word, const Cell& stored, uint8_t bytes) {
  uint32_t mask = 0;
  for (uint32_t n = 0; n < 4; ++n)
    mask |= ((bytes >> n) & 1) != 0 ? 0xffU << (8 * n) : 0;
  const bool is_exact = without(word.marks | stored.marks, Marks::OpenSign) == Marks::None;
  return ((word.bits ^ stored.bits) & mask) == 0 &&
         (is_exact || (word.marks == stored.marks && word.holds == stored.holds && word.error == stored.error));
}

} // namespace

void Lane::atomic(const Instruction& instruction) {
  const Type& type = *layout_.slot(instruction.operands[0]).type->element;
  const Update update = update_of(instruction, values_);
  const Access access{.opcode = update.opcode,
                      .reach = reach_of(values_.read(instruction.operands[1]).bits),
                      .wide = type.width > 32,
                      .observes = layout_.is_used(instruction.result)};
  if (type.width < 32)
    return lacks(instruction);
  if (is_discarded_) {
    if (instruction.result != 0)
      values_.write(layout_.slot(instruction.result), 0, {machine_.dispatch.junk, Marks::Undefined});
    return;
  }
  const auto address = follow(instruction.operands[0]);
  const uint32_t region = address[0].bits;
  const auto words = region < first_buffer ? words_at(region, address[1].bits, type.cells, access)
                                           : words_of_scalar(region, type, address[1].bits, access);
  if (words.empty())
    return;
  const Scalar old = read_scalar(words.data(), type.width);
  if (instruction.result != 0)
    values_.write(layout_.slot(instruction.result), 0, old);
  if (update.opcode == Op::OpAtomicLoad)
    return;
  Scalar stored = updated(update, type.width, old);
  if (type.is_float)
    stored.marks |= marks_of_copy(type.width, stored.bits);
  if (region >= first_buffer && is_undefined(stored.marks))
    depend_on(Marks::Undefined, "is stored in a buffer");
  write_scalar(words.data(), type.width, stored);
}

void Lane::fence(Id scope, Id semantics) {
  const auto has = [bits = values_.read(semantics).bits](Semantics some) {
    return (bits & std::to_underlying(some)) != 0;
  };
  if (!has(Semantics::Release | Semantics::AcquireRelease | Semantics::SequentiallyConsistent))
    return;
  const Reach reach = reach_of(values_.read(scope).bits);
  if (has(Semantics::WorkgroupMemory))
    fenced_[group_memory] = std::max(fenced_[group_memory], reach);
  if (has(Semantics::UniformMemory))
    fenced_[buffer_memory] = std::max(fenced_[buffer_memory], reach);
}

void Lane::watch(size_t memory, std::span<const Cell> words, const Access& access, std::span<const Cell> stored) {
  fenced_[memory] = Reach::Lane;
  Freedoms& freedoms = machine_.evaluation.freedoms;
  for (size_t n = 0; n < words.size(); ++n) {
    const bool repeats = n < stored.size() && leaves_alike(words[n], stored[n], access.bytes);
    const Clash clash = machine_.accesses[memory].record(words[n], access, seat_, repeats);
    freedoms.order_is_seen |= clash == Clash::OrderIsSeen;
    freedoms.order_decides |= clash == Clash::OrderDecides;
    if (clash == Clash::Race)
      stop(Incident::Reason::Race, "two lanes race for one word");
  }
}

} // namespace ravel::spirv::evaluator
