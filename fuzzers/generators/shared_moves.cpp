#include "fuzzers/generators/shared_moves.h"

#include <bit>

namespace ravel::fuzzers {

using ir::Op;
using ir::Term;
using ir::Type;

SharedMoves::SharedMoves(ir::Case& subject, ir::Features features, Choices& choices)
    : choices_(choices), group_size_(subject.launch.group_size), lanes_(subject.launch.lanes_per_group()),
      slots_(std::bit_ceil(lanes_)), counters_(std::min(8U, std::bit_floor(lanes_))),
      type_(features.contains(ir::Feature::WideAtomics) ? Type::I64 : Type::I32), reads_anywhere_(choices.one_in(2)) {
  subject.program.shared = {2 * slots_, type_, choices.percent(35)};
  for (uint32_t n = 2; n < counters_ && features.contains(ir::Feature::Atomics); n += 2)
    pairs_.push_back(
        {choices.one_in(3) ? ir::Combiner::Add : static_cast<ir::Combiner>(choices.below(ir::combiner_ops.size())),
         choices.percent(60)});
}

Term SharedMoves::own_slot(Insertion& at) const {
  ir::ValueId number = at.make(Op::LaneId, Type::I32).id;
  uint32_t unit = group_size_[0];
  for (uint32_t dimension = 1; dimension < group_size_.size(); unit *= group_size_[dimension++])
    if (group_size_[dimension] > 1)
      number =
          at.make(Op::Add, Type::I32, {number, at.make(Op::LaneId, Type::I32, {}, dimension).with(Op::Mul, unit).id})
              .id;
  return at.term(number);
}

Term SharedMoves::other_slot(Insertion& at) {
  const uint32_t kind = choices_.below(4);
  const uint32_t distance = choices_.between(1, lanes_ - 1);
  const Term any = kind == 0   ? at.constant(Type::I32, choices_.below(lanes_))
                   : kind == 1 ? at.integer(Type::I32)
                   : kind == 2 ? own_slot(at) + distance
                               : ~own_slot(at);
  const Term within = any & (slots_ - 1);
  return slots_ == lanes_ ? within : within.with(Op::UMin, lanes_ - 1);
}

void SharedMoves::load(Insertion& at, Term position) {
  const Term word = at.make(Op::SharedLoad, type_, {position.id});
  if (!choices_.one_in(4) || !at.feed(word))
    at.perform(Op::Emit, {word.id});
}

void SharedMoves::store_own(Insertion& at) const {
  const Term slot = own_slot(at);
  const Term value = at.integer(type_);
  at.perform(Op::SharedStore, {slot.id, (value ^ slot.resized(type_)).id});
}

void SharedMoves::set_up(Insertion& at) {
  const Term slot = own_slot(at);
  const Term spread = slot.resized(type_).with(Op::Mul, choices_.bits64() | 1);
  const Term first = spread + choices_.bits64();
  at.perform(Op::SharedStore, {slot.id, first.id});
  if (!pairs_.empty())
    at.perform(Op::SharedStore, {(slot + slots_).id, first.id});
  if (!pairs_.empty() || reads_anywhere_)
    at.perform(Op::Barrier);
}

void SharedMoves::exchange(Insertion& at) {
  if (reads_anywhere_)
    at.perform(Op::Barrier);
  if (reads_anywhere_ || choices_.one_in(2))
    store_own(at);
  at.perform(Op::Barrier);
  load(at, other_slot(at));
  if (!pairs_.empty() && choices_.one_in(2))
    load(at, (own_slot(at) & (counters_ - 1)) + slots_);
  else if (reads_anywhere_)
    return;
  at.perform(Op::Barrier);
}

void SharedMoves::show(Insertion& at) {
  at.perform(Op::Barrier);
  at.perform(Op::Emit, {at.make(Op::SharedLoad, type_, {other_slot(at).id}).id});
  if (!pairs_.empty())
    at.perform(Op::Emit, {at.make(Op::SharedLoad, type_, {((own_slot(at) & (counters_ - 1)) + slots_).id}).id});
}

// Adds an atomic. Its address and its value are often uniform, since a compiler combines a wave's atomics if the
// address is, and does that in another way if the value is too.
void SharedMoves::atomic(Insertion& at) {
  const uint32_t number = choices_.below(pairs_.size());
  const auto [combiner, chained] = pairs_[number];
  const Term which = choices_.percent(65) ? at.constant(Type::I32, choices_.below(2)) : at.integer(Type::I32) & 1;
  const Term position = which + (slots_ + (2 * number));
  const uint32_t kind = choices_.below(6);
  const Term value = kind == 0   ? at.constant(type_, choices_.one_in(2) ? 1 : choices_.bits64())
                     : kind == 1 ? at.make(Op::GroupId, Type::I32).resized(type_) + choices_.between(1, 9)
                     : kind == 2 ? own_slot(at).resized(type_).with(Op::Mul, choices_.bits64() | 1)
                                 : at.integer(type_);
  std::vector operands{position.id, value.id};
  if (chained)
    operands.push_back(at.constant(Type::I32, slots_ + counters_ - 1 - (number % 2)).id);
  at.perform(chained ? Op::AtomicChain : Op::Atomic, std::move(operands), std::to_underlying(combiner));
}

void SharedMoves::touch(Insertion& at) {
  if (!pairs_.empty() && choices_.percent(70))
    atomic(at);
  else if (reads_anywhere_)
    load(at, other_slot(at));
  else if (choices_.percent(70))
    store_own(at);
  else
    load(at, own_slot(at));
}

} // namespace ravel::fuzzers
