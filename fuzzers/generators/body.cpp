#include "fuzzers/generators/body.h"

#include "fuzzers/generators/conditions.h"
#include "fuzzers/generators/plain_copies.h"
#include "fuzzers/generators/pointers.h"
#include "ir/edit.h"
#include "ir/ssa.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::FunctionId;
using ir::Op;
using ir::TerminatorKind;
using ir::Type;
using ir::ValueId;

class Body {
public:
  Body(ir::Function& function, FunctionId id, const Roles& roles, const Swarm& swarm, InputPlan& plan, Choices& choices)
      : function_(function), is_entry_(id == ir::entry_function), roles_(roles), role_(roles[id]), swarm_(swarm),
        choices_(choices), analysis_(function), routes_(analysis_, choices),
        values_(function, swarm, plan, role_.reads_ids, choices), locals_(analysis_, values_),
        conditions_(analysis_, routes_, swarm, values_, locals_, choices), plans_(function.blocks.size()) {}

  void write() {
    function_.result_types = role_.results;
    place_calls();
    for (BlockId block : function_.blocks.ids())
      plan_phis(block);
    write_prologue();
    conditions_.plan();
    for (BlockId block : analysis_.reachable())
      write_block(block);
    for (BlockId block : function_.blocks.ids())
      if (!analysis_.dominators.reachable(block))
        write_block(block);
    ir::rebuild_ssa(function_, ir::Unassigned::Zero);
    if (swarm_.locals != 0)
      fold_plain_copies(function_);
  }

private:
  struct BlockPlan {
    /// The calls that the block makes, as positions in `Role::calls`.
    std::vector<size_t> calls;
    /// Whether the block's parameters are uniform.
    bool uniform = false;
    /// Whether back edges pass its parameters back to it in another order.
    bool rotates = false;
  };

  bool draw_uniform() { return choices_.percent(swarm_.uniform_percent); }
  bool draw_copy() { return swarm_.allows(ir::Shape::CopyFeedsPhi) && choices_.percent(swarm_.copy_percent); }
  bool draw_local() { return choices_.percent(swarm_.local_percent); }
  Type draw_type() { return choices_.one_in(2) ? Type::I32 : choices_.pick(swarm_.types); }

  void place_calls() {
    std::vector<BlockId> places;
    std::vector<BlockId> self_loops;
    for (BlockId block : analysis_.reachable()) {
      const bool repeats = std::ranges::count(analysis_.graph.successors(block), block) != 0;
      if (routes_.can_return[block] && (!repeats || swarm_.allows(ir::Shape::SelfLoopCall)))
        (repeats ? self_loops : places).push_back(block);
    }
    for (size_t call = 0; call < role_.calls.size(); ++call) {
      BlockId block = role_.idle_block.value_or(ir::entry_block);
      if (!role_.idle_block && !places.empty())
        block = choices_.pick(!self_loops.empty() && choices_.one_in(3) ? self_loops : places);
      plans_[block].calls.push_back(call);
    }
  }

  /// Adds parameters to a block. The variables already give phis of computed values, so these are for the other kinds:
  /// constants, copies, flags and swaps.
  void plan_phis(BlockId block) {
    const size_t edges = analysis_.graph.predecessors(block).size();
    BlockPlan& plan = plans_[block];
    if (analysis_.is_entry[block] && choices_.percent(swarm_.swap_percent)) {
      plan = {plan.calls, draw_uniform(), true};
      const Type type = draw_type();
      for (uint32_t i = choices_.between(2, 4); i > 0; --i)
        ir::add_parameter(function_, block, type);
    } else if (edges != 0 && choices_.percent(edges == 1 ? swarm_.phi_percent / 8 : swarm_.phi_percent)) {
      plan.uniform = draw_uniform();
      for (uint32_t i = choices_.pick(std::array{1U, 1U, 1U, 1U, 1U, 2U, 2U, 3U}); i > 0; --i)
        ir::add_parameter(function_, block, draw_type());
    }
  }

  void write_prologue() {
    values_.add_variable({values_.source(false), false});
    for (Type type : role_.parameters) {
      const Value parameter{ir::add_parameter(function_, ir::entry_block, type), false};
      values_.offer(parameter);
      if (function_.parameters().size() <= 4 && draw_local())
        locals_.adopt(parameter.id);
      else
        values_.hash(parameter.id);
    }
    for (uint32_t i = choices_.between((swarm_.variables + 1) / 2, swarm_.variables); i > 1; --i) {
      const Type type = draw_type();
      const bool uniform = choices_.percent(role_.uniform ? 50 : std::max(swarm_.uniform_percent / 2, 15U));
      values_.add_variable({values_.convert(values_.source(uniform), type), uniform});
    }
    locals_.declare(role_.uniform);
    if (!is_entry_ || swarm_.spilled_values == 0)
      return;
    // These values are to force spills. Each comes from the one before, and they are used last first, so no order of
    // the work needs fewer registers.
    const bool uniform = choices_.one_in(3);
    spilled_.push_back(values_.source(uniform));
    const ValueId step = values_.source(uniform);
    while (spilled_.size() < swarm_.spilled_values)
      spilled_.push_back(spilled_.size() % 2 == 0 ? values_.op(Op::Mul, Type::I32, {spilled_.back(), step})
                                                  : values_.op(Op::Xor, Type::I32, {spilled_.back(), step}));
  }

  void write_block(BlockId id) {
    const BlockPlan& plan = plans_[id];
    const bool recurses = role_.recursive_call && role_.recursive_call->block == id;
    // In source, the statements stand in the arms, and the blocks where paths part or meet are often bare.
    const bool is_arm = analysis_.graph.predecessors(id).size() == 1 && analysis_.graph.successors(id).size() == 1;
    const uint32_t empty_percent = swarm_.empty_percent / (swarm_.sparse && is_arm ? 4 : 1);
    const bool empty = id != ir::entry_block && plan.calls.empty() && !recurses &&
                       swarm_.observation != Observation::EveryBlock && choices_.percent(empty_percent);
    values_.enter(id, analysis_.dominators.immediate(id).value_or(ir::entry_block), empty);
    if (id != ir::entry_block)
      for (ValueId parameter : std::vector(function_.blocks[id].parameters)) {
        values_.offer({parameter, plan.uniform});
        if (plan.rotates)
          values_.hash(parameter);
        else
          values_.absorb({parameter, plan.uniform});
      }
    if (!empty) {
      for (size_t call : plan.calls)
        write_call(id, role_.calls[call], false);
      if (recurses)
        write_call(id, {role_.recursive_call->callee}, true);
      for (uint32_t i = choices_.between(swarm_.observation == Observation::Hash ? 0 : 1, swarm_.statements); i > 0;
           --i)
        write_statement(id);
      observe(id);
    }
    write_terminator(id, empty);
  }

  void write_statement(BlockId block) {
    if (draw_local())
      return locals_.write_statement(block);
    if (swarm_.has(ir::Feature::Pointers) && choices_.percent(40))
      return write_pointer_access(values_);
    if (swarm_.array_words != 0 && !swarm_.has(ir::Feature::Pointers) && choices_.one_in(3)) {
      write_array_access();
      return;
    }
    // Whatever was computed earlier, perhaps in a loop that has been left, gets another use.
    if (choices_.percent(swarm_.reuse_percent / 2)) {
      const bool uniform = choices_.one_in(3);
      if (const auto value = values_.existing(choices_.one_in(2) ? Type::I1 : Type::I32, uniform))
        values_.absorb({*value, uniform});
    }
    const Value variable = choices_.pick(values_.variables());
    const Type type = values_.type(variable.id);
    if (type == Type::Ref && choices_.one_in(3)) {
      const ValueId keep = values_.operand(Type::I1, variable.uniform);
      values_.assign(variable.id, Op::Select, {keep, variable.id, values_.operand(type, variable.uniform)});
      return;
    }
    const ValueId change = values_.change_for(variable, type == Type::Ref ? Type::I32 : type);
    values_.offer({change, variable.uniform});
    if (type == Type::Ref)
      values_.assign(variable.id, Op::Box,
                     {values_.op(Op::Add, Type::I32, {values_.convert(variable.id, Type::I32), change})});
    else if (type == Type::I1)
      values_.assign(variable.id, choices_.pick(std::array{Op::Xor, Op::Xor, Op::Eq, Op::Ne, Op::And, Op::Or}),
                     {variable.id, change});
    else
      values_.mix(variable.id, change);
  }

  void write_array_access() {
    const ValueId place = choices_.one_in(4) ? values_.constant(Type::I32, choices_.below(swarm_.array_words))
                                             : values_.operand(Type::I32, draw_uniform());
    const ValueId old = values_.op(Op::Load, Type::I32, {place});
    if (choices_.one_in(3))
      values_.absorb({old, false});
    else
      values_.effect(Op::Store, {place, values_.op(Op::Add, Type::I32, {old, values_.data(false)})});
  }

  void write_call(BlockId block, const std::vector<FunctionId>& callees, bool recursive) {
    const Role& callee = roles_[callees[0]];
    ir::Instruction call{.op = callees.size() == 1 ? Op::Call : Op::CallIndirect, .callees = callees};
    if (call.op == Op::CallIndirect)
      call.operands.push_back(values_.data(
          std::ranges::any_of(callees, [&](FunctionId id) { return roles_[id].uniform; }) || draw_uniform()));
    if (callee.takes_depth && !role_.takes_depth)
      call.operands.push_back(values_.input(draw_uniform(), {1, swarm_.caution == 0 ? 3U : 0U}));
    else if (callee.takes_depth)
      call.operands.push_back(recursive ? values_.op(Op::Sub, depth(), 1) : depth());
    for (Type type : std::span(callee.parameters).subspan(callee.takes_depth ? 1 : 0))
      call.operands.push_back(choices_.one_in(6) ? values_.any_constant(type) : passed(type, draw_uniform()));
    for (Type type : callee.results)
      call.results.push_back(function_.value_types.add(type));
    function_.blocks[block].instructions.push_back(call);
    for (ValueId result : call.results) {
      values_.offer({result, false});
      if (!draw_local() || choices_.one_in(3) || !locals_.receive(result))
        values_.absorb({result, false});
    }
  }
  /// Draws a value to pass as an argument or a result.
  ValueId passed(Type type, bool uniform) {
    const std::optional<ValueId> local = draw_local() ? locals_.pick(type) : std::nullopt;
    return local ? *local : values_.operand(type, uniform);
  }
  ValueId depth() const { return function_.parameters()[0]; }

  /// Picks a variable for the trace to show, converted to an integer if need be.
  ValueId shown() {
    const ValueId variable = choices_.pick(values_.variables()).id;
    return admits(ir::TypeClass::ScalarInteger, values_.type(variable)) ? variable
                                                                        : values_.convert(variable, Type::I32);
  }

  void observe(BlockId block) {
    if (swarm_.observation == Observation::Hash)
      values_.hash(values_.constant(Type::I32, index(block) + 1));
    // A trace holds few entries, so large programs emit in fewer of their blocks.
    const uint32_t odds = (swarm_.observation == Observation::EveryBlock ? 1 : 4) + swarm_.blocks / 100;
    if (swarm_.observation >= Observation::SomeEmits && swarm_.caution < max_caution && choices_.one_in(odds))
      values_.effect(Op::Emit, {choices_.one_in(4) ? values_.constant(Type::I32, index(block)) : shown()});
  }

  void write_terminator(BlockId id, bool empty) {
    ir::Terminator terminator = function_.blocks[id].terminator;
    const bool uniform = role_.uniform || draw_uniform();
    if (terminator.kind == TerminatorKind::Return)
      terminator.operands = write_results();
    else if (terminator.kind == TerminatorKind::Yield)
      terminator.operands = {shown()};
    else if (terminator.kind == TerminatorKind::Switch)
      terminator.operands = {conditions_.selector(id, uniform, terminator.case_values)};
    else if (role_.recursive_call && role_.recursive_call->test == id)
      terminator.operands = {values_.compare(Op::Eq, depth(), values_.constant(Type::I32, 0), true)};
    else if (terminator.kind == TerminatorKind::CondBr)
      terminator.operands = {write_condition(id, uniform)};
    if (terminator.edges.size() == 1 && analysis_.graph.predecessors(terminator.edges[0].target).size() > 1)
      copy_variables(id);
    for (ir::Edge& edge : terminator.edges)
      edge.arguments = write_arguments(id, edge.target, empty);
    function_.blocks[id].terminator = std::move(terminator);
  }

  /// Adds copies of some variables. Where the block has left a variable alone, its copy reads nothing in the block, and
  /// a pass is free to move it.
  void copy_variables(BlockId block) {
    for (const Value& variable : values_.variables())
      if (draw_copy())
        function_.blocks[block].instructions.push_back(
            {Op::Copy, {variable.id}, {variable.id}, choices_.below(ir::copy_spellings)});
  }

  ValueId write_condition(BlockId block, bool uniform) {
    const ValueId condition = conditions_.branch(block, uniform);
    if (swarm_.reuse_percent != 0)
      values_.offer({condition, uniform});
    return condition;
  }

  std::vector<ValueId> write_arguments(BlockId from, BlockId to, bool empty) {
    std::vector<ValueId> arguments = function_.blocks[to].parameters;
    const BlockPlan& plan = plans_[to];
    if (plan.rotates && analysis_.dominators.dominates(to, from)) {
      std::ranges::rotate(arguments, arguments.begin() + choices_.between(1, arguments.size() - 1));
      return arguments;
    }
    for (ValueId& argument : arguments) {
      const Type type = values_.type(argument);
      const auto old = choices_.percent(60) ? values_.existing(type, plan.uniform) : std::nullopt;
      argument = old                             ? *old
                 : empty || choices_.percent(70) ? values_.any_constant(type)
                                                 : values_.expression(type, plan.uniform, 0);
      if (draw_copy())
        argument = values_.copy(argument);
    }
    return arguments;
  }

  std::vector<ValueId> write_results() {
    const ValueId total = values_.variables()[0].id;
    for (const Value& variable : values_.variables().subspan(1))
      values_.hash(variable.id);
    locals_.show_all(is_entry_ && swarm_.sparse && swarm_.caution == 0 && choices_.one_in(3));
    if (is_entry_ && swarm_.has(ir::Feature::Pointers))
      hash_memories(values_);
    else if (is_entry_)
      for (uint32_t word = 0; word < std::min(swarm_.array_words, 4U); ++word)
        values_.hash(values_.op(Op::Load, Type::I32, {values_.constant(Type::I32, word)}));
    // One return is enough to keep the spilled values live.
    for (; !spilled_.empty(); spilled_.pop_back())
      values_.assign(total, spilled_.size() % 2 == 0 ? Op::Add : Op::Xor, {total, spilled_.back()});
    if (role_.results.empty())
      values_.effect(Op::Emit, {total});
    std::vector<ValueId> results;
    results.reserve(role_.results.size());
    // A helper often returns a constant or a variable as it is, which its caller can see through.
    const bool plain = !is_entry_ && swarm_.sparse && choices_.percent(25);
    for (Type type : role_.results)
      results.push_back(results.empty() && !plain     ? values_.convert(total, type)
                        : plain && choices_.one_in(3) ? values_.any_constant(type)
                                                      : passed(type, false));
    return results;
  }

  ir::Function& function_;
  bool is_entry_;
  const Roles& roles_;
  const Role& role_;
  const Swarm& swarm_;
  Choices& choices_;
  const ir::ShapeAnalysis analysis_;
  const Routes routes_;
  Values values_;
  Locals locals_;
  Conditions conditions_;
  IndexVector<BlockId, BlockPlan> plans_;
  std::vector<ValueId> spilled_;
};

} // namespace

void write_body(ir::Function& function, FunctionId id, const Roles& roles, const Swarm& swarm, InputPlan& plan,
                Choices& choices) {
  Body(function, id, roles, swarm, plan, choices).write();
}

} // namespace ravel::fuzzers
