#include "pipeline/source/lower.h"

#include "pipeline/source/arithmetic.h"
#include "pipeline/variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace ravel::source {
namespace {

using ir::BlockId;
using ir::Op;
using ir::TerminatorKind;
using ir::Type;
using ir::ValueId;

/// The operands of one op have at most this many operators in all. Larger operands are assigned to variables first.
constexpr uint32_t max_nested_size = 5;

struct Uses {
  uint32_t count = 0;
  /// The block that holds the last use to be counted.
  BlockId block{};
};

/// Counts each value's uses. A use does not count if its instruction has no side effect and an unused result.
IndexVector<ValueId, Uses> count_uses(const ir::Function& function, std::span<const BlockId> order) {
  IndexVector<ValueId, Uses> uses(function.value_types.size());
  // The walk goes backwards, so that it meets each use before its definition.
  for (const BlockId id : std::views::reverse(order)) {
    const auto use = [&](ValueId value) { uses[value] = {uses[value].count + 1, id}; };
    const ir::Block& block = function.blocks[id];
    ir::for_each_terminator_use(block.terminator, use);
    for (const ir::Instruction& instruction : std::views::reverse(block.instructions))
      if (has_side_effect(info(instruction.op).effect) || uses[instruction.results[0]].count != 0)
        std::ranges::for_each(instruction.operands, use);
  }
  return uses;
}

/// The variables that are stepped by a constant.
std::set<pipeline::VariableId> find_counters(const ir::Function& function, const pipeline::Variables& variables) {
  std::set<ValueId> constants;
  std::set<pipeline::VariableId> counters;
  for (const ir::Block& block : function.blocks)
    for (const ir::Instruction& step : block.instructions) {
      if (step.op == Op::Const)
        constants.insert(step.results[0]);
      if ((step.op == Op::Add || step.op == Op::Sub) && constants.contains(step.operands[1]))
        if (const auto variable = variables.of[step.results[0]]; variable && variable == variables.of[step.operands[0]])
          counters.insert(*variable);
    }
  return counters;
}

class Lowering {
public:
  Lowering(const ir::Function& function, const Context& context, Locals& locals)
      : function_(function), context_(context), dialect_(context.dialect), locals_(locals),
        order_(reverse_postorder(control_flow_graph(function))), uses_(count_uses(function, order_)),
        variables_(pipeline::find_variables(function)), counters_(find_counters(function, variables_)),
        names_(function.value_types.size()), flow_(function.blocks.size()) {}

  Flow run() && {
    for (const ValueId parameter : function_.parameters())
      locals_.all[home(parameter)].is_parameter = true;
    for (const BlockId id : order_) {
      block_ = id;
      const ir::Block& block = function_.blocks[id];
      for (const ValueId parameter : block.parameters)
        names_[parameter] = locals_.read(home(parameter));
      for (const ir::Instruction& instruction : block.instructions)
        add(instruction);
      finish(block.terminator);
    }
    // The blocks that are left without targets are unreachable, or end the function.
    for (Node& node : flow_)
      if (node.targets.empty())
        node.exit = TerminatorKind::Return;
    return std::move(flow_);
  }

private:
  Statements& code() { return flow_[block_].code; }
  LocalId fresh(Type type, Role role = Role::Value) { return locals_.add(type, type == Type::I1 ? Role::Flag : role); }

  /// The variable for a value: its own, unless it shares one.
  LocalId home(ValueId value) {
    const auto variable = variables_.of[value];
    if (!variable)
      return fresh(function_.type(value));
    if (!homes_.contains(*variable))
      homes_[*variable] = fresh(function_.type(value), counters_.contains(*variable) ? Role::Counter : Role::Value);
    return homes_[*variable];
  }

  void name_now(ValueId value) {
    if (auto waiting = waiting_.extract(value)) {
      const LocalId local = home(value);
      code().push_back(assignment(local, std::move(waiting.mapped())));
      names_[value] = locals_.read(local);
    }
  }

  /// Assigns to variables the waiting expressions whose value the next statement would change.
  template <class Predicate>
  void name_those(Predicate is_changed) {
    for (auto next = waiting_.begin(); next != waiting_.end();)
      if (const auto& [value, expression] = *next++; is_changed(expression))
        name_now(value);
  }

  /// Returns the variable for a value, after saving the waiting expressions that read it. Call this just before the
  /// statement that assigns the value.
  LocalId about_to_assign(ValueId value) {
    const LocalId local = home(value);
    name_those([&](const Expression& waiting) { return waiting.locals.contains(local); });
    names_[value] = locals_.read(local);
    return local;
  }

  void assign(ValueId value, const Expression& expression) {
    const LocalId local = about_to_assign(value);
    if (expression.text.code != locals_.all[local].name)
      code().push_back(assignment(local, expression));
  }

  Expression take(ValueId value) {
    auto waiting = waiting_.extract(value);
    return waiting ? std::move(waiting.mapped()) : names_[value];
  }

  std::vector<Expression> take(std::span<const ValueId> values, bool as_names = false) {
    std::vector<Expression> expressions;
    uint32_t room = max_nested_size;
    for (const ValueId value : values) {
      if (const auto waiting = waiting_.find(value);
          waiting != waiting_.end() && (as_names || waiting->second.size > room))
        name_now(value);
      room -= expressions.emplace_back(take(value)).size;
    }
    return expressions;
  }

  void define(const ir::Instruction& instruction, Expression expression) {
    const ValueId value = instruction.results[0];
    const bool is_constant = instruction.op == Op::Const || instruction.op == Op::Poison;
    const bool is_nested = uses_[value].count == 1 && uses_[value].block == block_ && instruction.op != Op::Copy &&
                           !interacts(info(instruction.op).effect);
    if (variables_.of[value] || (!is_constant && !is_nested))
      assign(value, expression);
    else if (!is_constant)
      waiting_[value] = expression;
    if (is_constant)
      names_[value] = std::move(expression);
  }

  void add(const ir::Instruction& instruction) {
    const ir::Effect effect = info(instruction.op).effect;
    if (!has_side_effect(effect) && uses_[instruction.results[0]].count == 0)
      return;
    if (effect == ir::Effect::Pure)
      return add_pure(instruction);
    if (effect == ir::Effect::WritesTrace)
      return record(instruction.op == Op::Emit ? ir::Tag::Emit : ir::Tag::Yield, instruction.operands[0]);
    const std::vector<Expression> operands = take(instruction.operands);
    if (effect == ir::Effect::WritesMemory || effect == ir::Effect::Calls)
      name_those([](const Expression& waiting) { return waiting.reads_memory; });
    if (effect == ir::Effect::Calls)
      add_call(instruction, operands);
    else if (instruction.op == Op::Atomic)
      code().push_back({Statement::Kind::Do, context_.surroundings.value(instruction, operands)});
    else if (instruction.results.empty())
      code().push_back(context_.surroundings.effect(instruction, operands));
    else
      define(instruction, context_.surroundings.value(instruction, operands));
  }

  void add_pure(const ir::Instruction& instruction) {
    const ValueId result = instruction.results[0];
    const Operation operation{instruction.op, instruction.immediate, types_of(function_, instruction.operands),
                              function_.type(result)};
    if (instruction.op != Op::Insert)
      return define(instruction,
                    spell(dialect_, operation, take(instruction.operands, repeats_operands(dialect_, operation))));
    assign(result, take(instruction.operands[0]));
    const Expression member =
        dialect_.member(operation.result, names_[result], static_cast<uint32_t>(instruction.immediate));
    code().push_back(store(member, take(instruction.operands[1])));
  }

  void add_call(const ir::Instruction& instruction, std::span<const Expression> operands) {
    const Helper& callee = context_.helpers[instruction.callees[0]];
    std::vector<Expression> arguments = context_.surroundings.pass_on(callee.needs);
    arguments.insert(arguments.end(), operands.begin(), operands.end());
    for (size_t n = 1; n < instruction.results.size(); ++n) {
      const Expression variable = locals_.read(about_to_assign(instruction.results[n]));
      arguments.push_back(dialect_.is_glsl() ? variable : prefixed("&", variable));
    }
    if (instruction.results.empty() || uses_[instruction.results[0]].count == 0)
      code().push_back({Statement::Kind::Do, call(callee.name, arguments)});
    else
      assign(instruction.results[0], call(callee.name, arguments));
  }

  void record(ir::Tag tag, ValueId value) {
    const Type type = function_.type(value);
    const Expression recorded = take({&value, 1}, bit_width(type) == 64)[0];
    std::ranges::move(context_.surroundings.record(tag, type, recorded), std::back_inserter(code()));
  }

  /// The statements that give an edge's arguments to its target's parameters, as if all at once.
  Statements moves(const ir::Edge& edge) {
    Statements left;
    for (size_t n = 0; const ValueId argument : edge.arguments)
      if (const ValueId parameter = function_.blocks[edge.target].parameters[n++];
          variables_.of[argument] != variables_.of[parameter])
        left.push_back(assignment(home(parameter), take(argument)));
    Statements ordered;
    while (!left.empty()) {
      const auto is_read = [&](const Statement& move) {
        return std::ranges::any_of(left, [&](const Statement& other) {
          return &other != &move && other.expression.locals.contains(move.local);
        });
      };
      if (const auto ready = std::ranges::find_if_not(left, is_read); ready != left.end()) {
        ordered.push_back(std::move(*ready));
        left.erase(ready);
      } else {
        // The moves form a cycle. The first saves its source in a new variable, and goes to the back of the list.
        const LocalId saved = fresh(locals_.all[left.front().local].type);
        ordered.push_back(assignment(saved, std::exchange(left.front().expression, locals_.read(saved))));
        std::ranges::rotate(left, left.begin() + 1);
      }
    }
    return ordered;
  }

  void finish_function(const ir::Terminator& terminator) {
    // No lane reaches `unreachable`, for which neither language has a word.
    const bool returns = terminator.kind == TerminatorKind::Return;
    if (context_.is_entry && returns)
      record(ir::Tag::Result, terminator.operands[0]);
    if (context_.is_entry || function_.result_types.empty())
      return;
    flow_[block_].operand = returns ? take(terminator.operands[0]) : dialect_.literal(function_.result_types[0], 0);
    for (size_t n = 1; n < terminator.operands.size(); ++n)
      code().push_back(store(word(std::string(dialect_.pick("*", "")) + result_name(n)), take(terminator.operands[n])));
  }

  void finish(const ir::Terminator& terminator) {
    if (terminator.edges.empty())
      return finish_function(terminator);
    std::vector<BlockId> targets;
    for (const ir::Edge& edge : terminator.edges) {
      const auto earlier = static_cast<size_t>(std::ranges::find(terminator.edges, edge) - terminator.edges.begin());
      targets.push_back(earlier < targets.size() ? targets[earlier]
                                                 : flow_.add({.code = moves(edge), .targets = {edge.target}}));
    }
    Node& node = flow_[block_];
    node.exit = terminator.kind;
    node.targets = std::move(targets);
    node.case_values = terminator.case_values;
    if (!terminator.operands.empty())
      node.operand = take(terminator.operands[0]);
    if (node.exit == TerminatorKind::Br)
      std::ranges::move(std::exchange(flow_[node.targets[0]].code, {}), std::back_inserter(node.code));
  }

  const ir::Function& function_;
  const Context& context_;
  Dialect& dialect_;
  Locals& locals_;
  std::vector<BlockId> order_;
  IndexVector<ValueId, Uses> uses_;
  pipeline::Variables variables_;
  std::set<pipeline::VariableId> counters_;
  std::map<pipeline::VariableId, LocalId> homes_;
  /// The variable or the literal that stands for each value.
  IndexVector<ValueId, Expression> names_;
  /// The expressions that wait to become a part of their one use.
  std::map<ValueId, Expression> waiting_;
  Flow flow_;
  BlockId block_{};
};

} // namespace

std::string result_name(size_t position) { return fmt::format("result{}", position + 1); }

Flow lower(const ir::Function& function, const Context& context, Locals& locals) {
  return Lowering(function, context, locals).run();
}

} // namespace ravel::source
