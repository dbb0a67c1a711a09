#include "fuzzers/generators/insertion.h"

#include "ir/cycles.h"
#include "ir/dominators.h"
#include "ir/ssa.h"

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Term;
using ir::Type;
using ir::ValueId;

constexpr uint32_t from_cycle_weight = 12;
constexpr uint32_t from_wave_weight = 6;

} // namespace

Insertion::Insertion(ir::Function& function, BlockId block, size_t position, Choices& choices)
    : function_(function), block_(block), choices_(choices) {
  std::vector<ir::Instruction>& code = function.blocks[block].instructions;
  rest_.assign(code.begin() + static_cast<ptrdiff_t>(position), code.end());
  code.resize(position);

  const ir::Graph graph = control_flow_graph(function);
  const ir::Dominators dominators(graph);
  const ir::Cycles cycles(graph);
  for (std::optional<BlockId> above = block; above; above = dominators.immediate(*above)) {
    const auto cycle = cycles.innermost(*above);
    const uint32_t weight = cycle && !cycles.contains(*cycle, block) ? from_cycle_weight : 1;
    for (const ValueId parameter : function.blocks[*above].parameters)
      offer(parameter, 2 * weight);
    for (const ir::Instruction& instruction : function.blocks[*above].instructions)
      for (const ValueId result : instruction.results)
        if (instruction.op != Op::Const)
          offer(result, weight * (info(instruction.op).features.contains(ir::Feature::Waves) ? from_wave_weight : 1));
  }
}

Insertion::~Insertion() {
  std::ranges::move(rest_, std::back_inserter(function_.blocks[block_].instructions));
  // An unreachable block may have used values that have now left the first block.
  if (has_split_)
    rebuild_ssa(function_, ir::Unassigned::Zero);
}

void Insertion::offer(ValueId value, uint32_t weight) {
  if (!admits(ir::TypeClass::ScalarInteger, function_.type(value)))
    return;
  integers_.push_back(value);
  weights_.push_back(weight);
}

Term Insertion::make(Op op, Type type, std::vector<ValueId> operands, uint64_t immediate) {
  const ValueId result = append(function_, block_, op, type, std::move(operands), immediate);
  if (info(op).effect != ir::Effect::Pure)
    offer(result, from_wave_weight);
  return {function_, block_, result};
}

Term Insertion::constant(Type type, uint64_t bits) {
  return {function_, block_, append_constant(function_, block_, type, bits)};
}

void Insertion::perform(Op op, std::vector<ValueId> operands, uint64_t immediate) {
  function_.blocks[block_].instructions.push_back({op, {}, std::move(operands), immediate});
}

Term Insertion::integer() {
  if (integers_.empty())
    return make(Op::LaneId, Type::I32);
  const Term chosen{function_, block_, integers_[choices_.weighted(weights_)]};
  // Many values are the same in all lanes, and would hide which lane was read.
  if (chosen.type() == Type::I1 || !choices_.one_in(4))
    return chosen;
  return chosen + make(Op::LaneId, Type::I32).resized(chosen.type());
}

Term Insertion::integer(Type type) {
  const Term chosen = integer();
  if (type != Type::I1 || chosen.type() == Type::I1)
    return chosen.resized(type, choices_.one_in(2) ? Op::ZExt : Op::SExt);
  if (choices_.one_in(3))
    return chosen.with(Op::ULt, choices_.between(1, 4));
  const Term bits = chosen & choices_.between(1, 7);
  return bits.with(choices_.one_in(2) ? Op::Eq : Op::Ne, 0);
}

bool Insertion::feed(Term value) {
  std::vector<ValueId*> uses;
  const auto consider = [&](ValueId& use) {
    if (function_.type(use) == value.type())
      uses.push_back(&use);
  };
  for (ir::Instruction& instruction : rest_)
    std::ranges::for_each(instruction.operands, consider);
  for_each_terminator_use(function_.blocks[block_].terminator, consider);
  if (uses.empty())
    return false;
  *choices_.pick(uses) = value.id;
  return true;
}

void Insertion::add_parting_loop(bool declared) {
  const Term varying = integer(Type::I32);
  const ValueId last = ((varying + make(Op::LaneId, Type::I32)) & choices_.pick(std::array{1U, 3U, 7U})).id;
  const ValueId zero = constant(Type::I32, 0).id;
  const ValueId start = (choices_.one_in(2) ? make(Op::GroupId, Type::I32) : constant(Type::I32, choices_.below(9))).id;
  const BlockId exit = split_block(function_, block_, function_.blocks[block_].instructions.size());
  const BlockId header = function_.blocks.add({});
  const BlockId latch = declared || choices_.one_in(2) ? function_.blocks.add({}) : header;
  function_.blocks[block_].terminator = ir::Terminator::br({header, {zero, start}});
  block_ = header;

  const Term count{function_, header, add_parameter(function_, header, Type::I32)};
  const Term state{function_, header, add_parameter(function_, header, Type::I32)};
  const Term mixed = state.with(Op::Mul, choices_.pick(std::array{3U, 5U, 0x9e37'79b1U})) + count;
  const Term flag = (mixed & choices_.between(1, 3)).with(Op::Eq, 0);
  const Term next = count + 1;
  const Term done = count.with(Op::Eq, {{function_, header, last}});
  const ir::Edge again{header, {next.id, mixed.id}};
  function_.blocks[latch].terminator = ir::Terminator::br(again);
  function_.blocks[header].terminator =
      ir::Terminator::cond_br(done.id, {exit}, latch == header ? again : ir::Edge{latch});
  if (declared) {
    function_.blocks[header].merge = exit;
    function_.blocks[header].continue_target = latch;
  }
  block_ = exit;
  has_split_ = true;
  integers_.clear();
  weights_.clear();
  for (const Term& made : {count, mixed, flag, next})
    offer(made.id, from_cycle_weight);
}

} // namespace ravel::fuzzers
