#include "fuzzers/generators/wave_moves.h"

#include "ir/wave_words.h"

namespace ravel::fuzzers {
namespace {

using ir::Idiom;
using ir::Op;
using ir::Term;
using ir::Type;
using ir::ValueId;

uint64_t draw_idiom(Type type, Choices& choices) {
  constexpr auto last_for_flags = std::to_underlying(Idiom::IfAny);
  if (type == Type::I1)
    return choices.between(0, last_for_flags);
  // A waterfall gets more weight. It is the one idiom that compilers write themselves, and its loop turns a uniform
  // value into a divergent one.
  return choices.between(choices.one_in(3) ? std::to_underlying(Idiom::Waterfall) : last_for_flags + 1,
                         std::to_underlying(Idiom::FlaggedWaterfall));
}

Term operand(Insertion& at, Choices& choices, bool word = false) {
  const Term chosen = word && choices.one_in(2) ? at.integer(Type::I32) : at.integer();
  const Term fitting = word && chosen.type() == Type::I1 ? chosen.resized(Type::I32) : chosen;
  return choices.one_in(4) ? at.make(Op::WaveEcho, fitting.type(), {fitting.id}, draw_idiom(fitting.type(), choices))
                           : fitting;
}

/// Draws a lane's number that is the same in all lanes. The last two kinds name a lane that is sure to be there.
ValueId common_lane(Insertion& at, uint32_t wave_size, Choices& choices) {
  switch (choices.below(4)) {
  case 0:
    return at.constant(Type::I32, choices.below(wave_size)).id;
  case 1:
    return at.integer(Type::I32).with(Op::FirstLane).id;
  case 2:
    return at.make(Op::WaveLane, Type::I32).with(Op::FirstLane).id;
  default:
    return at
        .make(Op::WaveReduce, Type::I32, {at.make(Op::WaveLane, Type::I32).id}, std::to_underlying(ir::Combiner::UMax))
        .id;
  }
}

Term exact_op(Insertion& at, uint32_t wave_size, bool wide, Choices& choices) {
  constexpr std::array ops{Op::Ballot,     Op::Ballot,   Op::Ballot,      Op::VoteAny,    Op::VoteAll,
                           Op::VoteEqual,  Op::Elect,    Op::FirstLane,   Op::FirstLane,  Op::FirstLane,
                           Op::ReadLane,   Op::ReadLane, Op::ShuffleLane, Op::ShuffleXor, Op::WaveReduce,
                           Op::WaveReduce, Op::WaveScan, Op::WavePrefix};
  const Op op = choices.pick(ops);
  const ir::OpInfo& row = info(op);
  if (op == Op::Elect)
    return at.make(op, Type::I1);
  if (row.operands[0] == ir::Slot::I1) {
    const ValueId flag = (choices.one_in(8) ? at.constant(Type::I1, 1) : at.integer(Type::I1)).id;
    return at.make(op,
                   op != Op::Ballot                                ? Type::I1
                   : wide && (wave_size > 32 || choices.one_in(4)) ? Type::I64
                                                                   : Type::I32,
                   {flag});
  }
  const Term value = operand(at, choices, row.types == ir::TypeClass::ScalarWord);
  std::vector operands{value.id};
  if (row.operand_count() == 2)
    operands.push_back(op == Op::ReadLane || choices.one_in(4) ? common_lane(at, wave_size, choices)
                                                               : at.integer(Type::I32).id);
  const uint64_t immediate =
      row.immediate == ir::Immediate::Combiner ? choices.below(ir::combiner_ops.size())
      : op == Op::ShuffleXor ? choices.between(1, (choices.one_in(2) ? 4 : std::min(wave_size, ir::shuffle_lanes)) - 1)
                             : 0;
  return at.make(op, op == Op::VoteEqual ? Type::I1 : value.type(), std::move(operands), immediate);
}

} // namespace

bool add_echo(ir::Function& function, ir::BlockId id, Choices& choices) {
  ir::Block& block = function.blocks[id];
  struct Definition {
    ValueId* value;
    size_t next;
  };
  std::vector<Definition> definitions;
  const auto consider = [&](ValueId& value, size_t next) {
    const bool steers = std::ranges::count(block.terminator.operands, value) != 0;
    if (admits(ir::TypeClass::ScalarInteger, function.type(value)))
      definitions.insert(definitions.end(), steers ? 4 : 1, {&value, next});
  };
  for (ValueId& parameter : block.parameters)
    consider(parameter, 0);
  for (size_t n = 0; n < block.instructions.size(); ++n)
    for (ValueId& result : block.instructions[n].results)
      if (block.instructions[n].op != Op::Const && block.instructions[n].op != Op::Poison)
        consider(result, n + 1);
  if (definitions.empty())
    return false;
  const auto [value, next] = choices.pick(definitions);
  const Type type = function.type(*value);
  const ValueId source = function.value_types.add(type);
  const ir::Instruction echo{Op::WaveEcho, {std::exchange(*value, source)}, {source}, draw_idiom(type, choices)};
  block.instructions.insert(block.instructions.begin() + static_cast<ptrdiff_t>(next), echo);
  return true;
}

void add_exact_op(Insertion& at, uint32_t wave_size, bool wide, Choices& choices) {
  const Term result = exact_op(at, wave_size, wide, choices);
  // An op on the result tests what a compiler makes of the two together.
  const Term shown = choices.one_in(4) ? result ^ at.integer(result.type()) : result;
  if (!choices.one_in(3) || !at.feed(shown) || choices.one_in(2))
    at.perform(Op::Emit, {shown.id});
}

} // namespace ravel::fuzzers
