#include "pipeline/expand_waves.h"

#include "ir/graph.h"
#include "ir/ssa.h"
#include "ir/term.h"
#include "ir/wave_words.h"

namespace ravel::pipeline {
namespace {

using ir::BlockId;
using ir::Combiner;
using ir::Idiom;
using ir::Instruction;
using ir::Op;
using ir::Term;
using ir::Terminator;
using ir::Type;
using ir::ValueId;

/// The most instructions after a waterfall that move into its loop.
constexpr size_t waterfall_body = 4;

bool accumulates(Op op) { return op == Op::WaveReduce || op == Op::WaveScan || op == Op::WavePrefix; }

/// Whether an instruction does the same when lanes run it in turns.
bool fits_waterfall(const Instruction& instruction) {
  const ir::Effect effect = info(instruction.op).effect;
  return effect != ir::Effect::Calls && effect != ir::Effect::Echoes && effect != ir::Effect::MeetsWave &&
         effect != ir::Effect::MeetsGroup;
}

/// Rewrites the wave ops of one block. Where that needs branches, the block's code continues in new blocks.
class BlockExpansion {
public:
  BlockExpansion(ir::Function& function, const ir::Case& subject, const WaveTarget& target, BlockId block,
                 bool reachable)
      : function_(function), subject_(subject), target_(target), here_(block), reachable_(reachable),
        // A declared loop's header must keep its branch, so it cannot be split.
        may_branch_(reachable && !(target.structured && function.blocks[block].continue_target)) {}

  void run() {
    const BlockId first = here_;
    code_ = std::exchange(function_.blocks[first].instructions, {});
    end_ = function_.blocks[first].terminator;
    const auto merge = function_.blocks[first].merge;
    while (next_ < code_.size())
      add(code_[next_++]);
    if (here_ == first)
      return;
    if (merge && function_.blocks[first].merge == merge)
      function_.blocks[first].merge.reset();
    function_.blocks[here_].terminator = std::move(end_);
    function_.blocks[here_].merge = merge;
  }

private:
  Term at(ValueId id) const { return {function_, here_, id}; }
  Term make(Op op, Type type, std::vector<ValueId> operands = {}, uint64_t immediate = 0) {
    return at(append(function_, here_, op, type, std::move(operands), immediate));
  }
  Term constant(Type type, uint64_t bits) { return at(append_constant(function_, here_, type, bits)); }
  BlockId new_block() { return function_.blocks.add({}); }
  void end_with(Terminator terminator, BlockId next) {
    function_.blocks[std::exchange(here_, next)].terminator = std::move(terminator);
  }
  /// Makes the instruction that was added last define `result`, in the place of its own result.
  void give(ValueId result) { function_.blocks[here_].instructions.back().results = {result}; }
  void give(ValueId result, ValueId value) {
    make(Op::Copy, function_.type(result), {value});
    give(result);
  }

  void add(const Instruction& instruction) {
    const auto combiner = static_cast<Combiner>(instruction.immediate);
    if (instruction.op == Op::WaveEcho)
      echo(instruction);
    else if (instruction.op == Op::AtomicChain)
      chain(instruction.operands, combiner);
    else if (accumulates(instruction.op) && !is_native(instruction.op, function_.type(instruction.results[0]), true))
      give(instruction.results[0], accumulate(instruction.op, instruction.operands[0], combiner));
    else
      function_.blocks[here_].instructions.push_back(instruction);
  }

  void chain(std::span<const ValueId> operands, Combiner combiner) {
    const Term own = at(operands[1]);
    const auto scrambled = [](Term word) {
      const Term square = word * word;
      return square ^ (word >> ir::chain_shift);
    };
    const Term before = make(Op::AtomicFetch, own.type(), {operands[0], own.id}, std::to_underlying(combiner));
    const Term after = scrambled(before.with(op_of(combiner), {own}));
    const Term step = after - scrambled(before);
    function_.blocks[here_].instructions.push_back(
        {Op::Atomic, {}, {operands[2], step.id}, std::to_underlying(Combiner::Add)});
  }

  bool is_native(Op op, Type type, bool whole_wave) const {
    return target_.accumulates || (target_.accumulates_words && bit_width(type) >= 32 &&
                                   (op == Op::WaveReduce || (op == Op::WaveScan && whole_wave)));
  }

  Term present() {
    return make(Op::Ballot, subject_.launch.wave_size > 32 ? Type::I64 : Type::I32, {constant(Type::I1, 1).id});
  }

  ValueId accumulate(Op op, ValueId value, Combiner combiner) {
    const Type type = function_.type(value);
    if (is_native(op, type, false))
      return make(op, type, {value}, std::to_underlying(combiner)).id;
    if (!reachable_)
      return value;
    const Term everyone = present();
    const ValueId own = make(Op::WaveLane, Type::I32).id;
    const ValueId nothing = constant(type, identity(combiner, type)).id;
    const BlockId loop = new_block();
    end_with(Terminator::br({loop, {everyone.id, nothing, nothing}}), loop);
    const Term left = at(add_parameter(function_, loop, everyone.type()));
    const Term sum = at(add_parameter(function_, loop, type));
    const Term kept = at(add_parameter(function_, loop, type));
    const Term lane = left.with(Op::Ctz).resized(Type::I32);
    const Term more = sum.with(op_of(combiner), {at(value).with(Op::ReadLane, {lane})});
    const Term result =
        op == Op::WaveReduce ? more : lane.with(Op::Eq, {at(own)}).select(op == Op::WaveScan ? more : sum, kept);
    const Term rest = left & (left - 1);
    const Term done = rest.with(Op::Eq, 0);
    const BlockId after = new_block();
    end_with(Terminator::cond_br(done.id, {after}, {loop, {rest.id, more.id, result.id}}), after);
    return result.id;
  }

  /// A value that is the same in all lanes, whichever path they took.
  ValueId uniform(Type type) {
    return (make(subject_.inputs.uniform.empty() ? Op::GroupId : Op::Input, Type::I32) + 0x9e37'79b1).resized(type).id;
  }

  void echo(const Instruction& instruction) {
    const ValueId x = instruction.operands[0];
    const ValueId result = instruction.results[0];
    const Type type = function_.type(x);
    switch (const auto idiom = static_cast<Idiom>(instruction.immediate)) {
    case Idiom::BallotBit:
    case Idiom::InverseBallot:
      return function_.blocks[here_].instructions.push_back(instruction);
    case Idiom::IfAny:
      if (may_branch_)
        return if_any(x, result);
      [[fallthrough]];
    case Idiom::AnyAnd:
      at(x).with(Op::VoteAny).with(Op::And, {at(x)});
      break;
    case Idiom::AllOr:
      at(x).with(Op::VoteAll).with(Op::Or, {at(x)});
      break;
    case Idiom::OwnShuffle:
      at(x).with(Op::ShuffleLane, {make(Op::WaveLane, Type::I32)});
      break;
    case Idiom::Scans: {
      const ValueId with_own = accumulate(Op::WaveScan, x, Combiner::Add);
      make(Op::Sub, type, {with_own, accumulate(Op::WavePrefix, x, Combiner::Add)});
      break;
    }
    case Idiom::Bound:
      make(Op::UMin, type, {accumulate(Op::WaveReduce, x, Combiner::UMax), x});
      break;
    case Idiom::Count: {
      const ValueId unit = uniform(type);
      const ValueId counted = (present().with(Op::PopCount).resized(type) * at(unit)).id;
      const ValueId summed = accumulate(Op::WaveReduce, unit, Combiner::Add);
      (at(summed) - at(counted)).with(Op::Add, {at(x)});
      break;
    }
    case Idiom::Uniform: {
      const ValueId same = uniform(type);
      const ValueId least = accumulate(Op::WaveReduce, same, Combiner::UMin);
      (at(same).with(Op::FirstLane) ^ at(least)).with(Op::Xor, {at(x)});
      break;
    }
    case Idiom::Waterfall:
    case Idiom::FlaggedWaterfall:
      return may_branch_ ? waterfall(x, result, idiom == Idiom::FlaggedWaterfall) : give(result, x);
    }
    give(result);
  }

  /// Writes the idiom `if (any(c)) { if (c) ... }`. Where it can, it uses the block's own branch as the inner `if`.
  void if_any(ValueId flag, ValueId result) {
    const bool branches = !target_.structured && end_.kind == ir::TerminatorKind::CondBr &&
                          end_.operands[0] == result && next_ == code_.size();
    const BlockId inner = new_block();
    if (branches) {
      give(result, flag);
      return end_with(Terminator::cond_br(at(flag).with(Op::VoteAny).id, {inner}, end_.edges[1]), inner);
    }
    const BlockId after = new_block();
    const ValueId none = constant(Type::I1, 0).id;
    function_.blocks[here_].merge = after;
    function_.blocks[after].parameters = {result};
    end_with(Terminator::cond_br(at(flag).with(Op::VoteAny).id, {inner}, {after, {none}}), inner);
    end_with(Terminator::br({after, {flag}}), after);
  }

  /// Writes a waterfall loop: `loop { u = first_lane(x); if (u == x) { body; break } }`. The flagged form leaves by a
  /// second branch, so that the body lies inside the cycle of the graph too.
  void waterfall(ValueId x, ValueId result, bool flagged) {
    const BlockId header = new_block();
    const BlockId body = new_block();
    const BlockId latch = new_block();
    const BlockId after = new_block();
    end_with(Terminator::br({header}), header);
    function_.blocks[header].merge = after;
    function_.blocks[header].continue_target = latch;
    function_.blocks[latch].terminator = Terminator::br({header});
    const ValueId first = at(x).with(Op::FirstLane).id;
    const ValueId own_turn = at(first).with(Op::Eq, {at(x)}).id;
    const BlockId test = flagged ? new_block() : header;
    if (flagged)
      end_with(Terminator::br({test}), test);
    end_with(Terminator::cond_br(own_turn, {body}, {latch}), body);
    give(result, first);
    for (size_t n = 0; n < waterfall_body && next_ < code_.size() && fits_waterfall(code_[next_]); ++n)
      add(code_[next_++]);
    if (!flagged)
      return end_with(Terminator::br({after}), after);

    const BlockId join = new_block();
    ir::Edge done{join};
    ir::Edge waiting{join};
    for (const ValueId inside : rename_definitions(body, join)) {
      done.arguments.push_back(inside);
      waiting.arguments.push_back(append_constant(function_, test, function_.type(inside), 0));
    }
    function_.blocks[test].merge = join;
    function_.blocks[test].terminator.edges[1] = std::move(waiting);
    end_with(Terminator::br(std::move(done)), join);
    end_with(Terminator::cond_br(own_turn, {after}, {latch}), after);
  }

  /// Makes the values that `block` defines parameters of `join`. Returns the new values that stand for them within
  /// `block`.
  std::vector<ValueId> rename_definitions(BlockId block, BlockId join) {
    std::vector<ValueId> renamed;
    for_each_definition(function_.blocks[block], [&](ValueId& defined) {
      const ValueId outside = defined;
      const Type type = function_.type(outside);
      defined = renamed.emplace_back(function_.value_types.add(type));
      function_.blocks[join].parameters.push_back(outside);
      for (Instruction& instruction : function_.blocks[block].instructions)
        std::ranges::replace(instruction.operands, outside, defined);
    });
    return renamed;
  }

  ir::Function& function_;
  const ir::Case& subject_;
  const WaveTarget& target_;
  BlockId here_;
  const bool reachable_;
  const bool may_branch_;
  std::vector<Instruction> code_;
  size_t next_ = 0;
  Terminator end_;
};

} // namespace

std::optional<ir::Function> expand_waves(const ir::Function& function, const ir::Case& subject,
                                         const WaveTarget& target) {
  const auto changes = [](const ir::Block& block) {
    return std::ranges::any_of(block.instructions, [](const Instruction& instruction) {
      return instruction.op == Op::WaveEcho || instruction.op == Op::AtomicChain || accumulates(instruction.op);
    });
  };
  if (std::ranges::none_of(function.blocks, changes))
    return std::nullopt;
  ir::Function expanded = function;
  const ir::DepthFirst search = depth_first(control_flow_graph(function));
  for (const BlockId block : function.blocks.ids())
    if (changes(function.blocks[block]))
      BlockExpansion(expanded, subject, target, block, search.reached[block]).run();
  // An unreachable block may have used values that have now left the first block.
  if (search.preorder.size() != function.blocks.size())
    rebuild_ssa(expanded, ir::Unassigned::Zero);
  return expanded;
}

} // namespace ravel::pipeline
