#include "fuzzers/generators/patterns.h"

#include "ir/shapes_analysis.h"
#include "pipeline/variables.h"

#include <algorithm>
#include <set>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::Op;
using ir::TerminatorKind;
using ir::ValueId;

class Search {
public:
  explicit Search(const ir::Function& function)
      : function_(function), analysis_(function), definitions_(function.value_types.size()) {
    for (const BlockId id : analysis_.reachable()) {
      const ir::Block& block = function.blocks[id];
      ir::for_each_definition(block, [&](ValueId value) { definitions_[value].block = id; });
      for (const ir::Instruction& instruction : block.instructions)
        for (const ValueId result : instruction.results)
          definitions_[result].instruction = &instruction;
      for (const ir::Edge& edge : block.terminator.edges)
        for (size_t n = 0; n < edge.arguments.size(); ++n)
          definitions_[function.blocks[edge.target].parameters[n]].arguments.push_back(edge.arguments[n]);
    }
  }

  Patterns run() && {
    for (const BlockId id : analysis_.reachable()) {
      const ir::Block& block = function_.blocks[id];
      for (const ir::Instruction& instruction : block.instructions)
        for (const ValueId operand : instruction.operands)
          look_at_read(id, operand);
      for (const ValueId operand : block.terminator.operands)
        look_at_read(id, operand);
      if (block.terminator.kind == TerminatorKind::Switch)
        look_at_state(id, block.terminator.operands[0]);
      if (block.terminator.kind == TerminatorKind::CondBr) {
        look_at_condition(id, block.terminator.operands[0]);
        look_at_arms(id);
      }
    }
    look_for_copies();
    return found_;
  }

private:
  struct Definition {
    BlockId block{};
    const ir::Instruction* instruction = nullptr;
    /// The values that the edges pass to a phi. It is empty for any other value.
    std::vector<ValueId> arguments;
  };
  /// What a value may be: the phis that lead to it, and the other values that flow into those.
  struct Web {
    size_t phis = 0;
    std::vector<ValueId> origins;
    /// Whether the search found the whole web. It gives up on a large one.
    bool whole = true;
  };

  bool is_phi(ValueId value) const { return !definitions_[value].arguments.empty(); }
  bool is(ValueId value, Op op) const {
    return definitions_[value].instruction != nullptr && definitions_[value].instruction->op == op;
  }
  bool is_loaded(ValueId value) const {
    return is(value, Op::Input) || is(value, Op::LaneInput) || is(value, Op::InputAt);
  }
  std::optional<ir::CycleId> cycle_of(ValueId value) const {
    return analysis_.cycles.innermost(definitions_[value].block);
  }
  bool ends_in(BlockId block, TerminatorKind kind) const { return function_.blocks[block].terminator.kind == kind; }
  bool has_one_predecessor(BlockId block) const { return analysis_.graph.predecessors(block).size() == 1; }

  Web web(ValueId value) const {
    constexpr size_t most_values = 64;
    Web web;
    std::vector<ValueId> seen{value};
    for (size_t next = 0; next < seen.size() && web.whole; ++next) {
      if (is_phi(seen[next]))
        ++web.phis;
      else
        web.origins.push_back(seen[next]);
      for (const ValueId argument : definitions_[seen[next]].arguments)
        if (std::ranges::count(seen, argument) == 0)
          seen.push_back(argument);
      web.whole = seen.size() <= most_values;
    }
    return web;
  }

  /// How many different constants a web's value may hold, or 0 if it may hold anything else.
  size_t constants_in(const Web& web) const {
    std::set<uint64_t> constants;
    for (const ValueId origin : web.origins) {
      if (!web.whole || !is(origin, Op::Const))
        return 0;
      constants.insert(definitions_[origin].instruction->immediate);
    }
    return constants.size();
  }

  void look_at_read(BlockId block, ValueId value) {
    const Web read = web(value);
    std::set<BlockId> writers;
    bool from_inner_loop = false;
    for (const ValueId origin : read.origins) {
      if (!is(origin, Op::Const) && !is_loaded(origin))
        continue;
      writers.insert(definitions_[origin].block);
      if (const auto cycle = cycle_of(origin); cycle && !analysis_.cycles.contains(*cycle, block)) {
        found_.insert_if(is_loaded(origin), Pattern::LoadedInLoop);
        from_inner_loop |= analysis_.cycles[*cycle].depth > 1;
      }
    }
    if (read.phis >= 2 && writers.size() >= 2) {
      found_.insert(Pattern::LongLivedVariable);
      found_.insert_if(from_inner_loop, Pattern::AssignedInInnerLoop);
    }
  }

  void look_at_state(BlockId block, ValueId value) {
    found_.insert_if(analysis_.cycles.innermost(block) && constants_in(web(value)) >= 3, Pattern::StateMachine);
  }

  /// The phi that a constant is added to or taken from.
  std::optional<ValueId> stepped(ValueId value) const {
    if (!is(value, Op::Add) && !is(value, Op::Sub))
      return std::nullopt;
    const std::vector<ValueId>& operands = definitions_[value].instruction->operands;
    return is_phi(operands[0]) && is(operands[1], Op::Const) ? std::optional(operands[0]) : std::nullopt;
  }

  bool is_counter(ValueId value) const {
    const ValueId phi = stepped(value).value_or(value);
    const std::vector<ValueId>& arguments = definitions_[phi].arguments;
    const auto starts = [&](ValueId argument) { return is(argument, Op::Const); };
    const auto steps = [&](ValueId argument) { return stepped(argument) == phi; };
    return std::ranges::any_of(arguments, starts) && std::ranges::any_of(arguments, steps) &&
           std::ranges::all_of(arguments, [&](ValueId argument) { return starts(argument) || steps(argument); });
  }

  bool is_short_circuit(ValueId phi) const {
    const auto from = analysis_.graph.predecessors(definitions_[phi].block);
    const auto& arguments = definitions_[phi].arguments;
    const auto skips = [&](BlockId first, BlockId second) {
      return ends_in(first, TerminatorKind::CondBr) && analysis_.dominators.immediate(second) == first &&
             has_one_predecessor(second) &&
             std::ranges::any_of(arguments,
                                 [&](ValueId argument) {
                                   return definitions_[argument].block == second && !is(argument, Op::Const);
                                 }) &&
             std::ranges::any_of(arguments, [&](ValueId argument) {
               return is(argument, Op::Const) || argument == function_.blocks[first].terminator.operands[0];
             });
    };
    return from.size() == 2 && (skips(from[0], from[1]) || skips(from[1], from[0]));
  }

  void look_at_condition(BlockId block, ValueId condition) {
    if (is(condition, Op::Not))
      condition = definitions_[condition].instruction->operands[0];
    const auto cycle = analysis_.cycles.innermost(block);
    const bool leaves = cycle && std::ranges::any_of(analysis_.graph.successors(block), [&](BlockId target) {
                          return !analysis_.cycles.contains(*cycle, target);
                        });
    if (const Web flag = web(condition); constants_in(flag) == 2) {
      found_.insert(Pattern::ConstantFlag);
      const auto is_inside = [&](ValueId origin) {
        return analysis_.cycles.contains(*cycle, definitions_[origin].block);
      };
      found_.insert_if(leaves && std::ranges::any_of(flag.origins, is_inside), Pattern::FlagEndsLoop);
    }
    found_.insert_if(is_phi(condition) && is_short_circuit(condition), Pattern::ShortCircuit);

    const ir::Instruction* compare = definitions_[condition].instruction;
    if (compare == nullptr || info(compare->op).result != ir::Slot::Mask) {
      found_.insert_if(!is(condition, Op::Const) && !tested_.insert({Op::Copy, {condition}}).second,
                       Pattern::RepeatedCondition);
      return;
    }
    found_.insert_if(!tested_.insert({compare->op, compare->operands}).second, Pattern::RepeatedCondition);
    for (const size_t side : {0, 1})
      if (is(compare->operands[1 - side], Op::Const)) {
        found_.insert_if(leaves && is_counter(compare->operands[side]), Pattern::ConstantTrips);
        if (compare->op == Op::Eq || compare->op == Op::Ne)
          look_at_state(block, compare->operands[side]);
      }
  }

  /// Whether a jump to the block starts the cycle's next trip: it is an entry, or a latch that other paths share.
  bool continues(ir::CycleId cycle, BlockId block) const {
    const auto is_entry = [&](BlockId target) { return analysis_.entered(target) == cycle; };
    return is_entry(block) || (ends_in(block, TerminatorKind::Br) && is_entry(analysis_.graph.successors(block)[0]));
  }

  void look_at_arms(BlockId block) {
    const auto targets = analysis_.graph.successors(block);
    const auto cycle = analysis_.cycles.innermost(block);
    const auto jumps = [&](BlockId arm) { return has_one_predecessor(arm) && ends_in(arm, TerminatorKind::Br); };
    for (const size_t side : {0, 1}) {
      const BlockId arm = targets[side];
      const BlockId other = targets[1 - side];
      const auto beyond = analysis_.graph.successors(arm);
      found_.insert_if(has_one_predecessor(arm) && ends_in(arm, TerminatorKind::CondBr) &&
                           std::ranges::count(beyond, other) == 1,
                       Pattern::ShortCircuit);
      // A loop's own test has such arms too, but the one that leaves is the only way to where it leads.
      found_.insert_if(cycle && !analysis_.is_entry[block] && jumps(arm) && jumps(other) &&
                           !analysis_.cycles.contains(*cycle, arm) && !has_one_predecessor(beyond[0]) &&
                           continues(*cycle, analysis_.graph.successors(other)[0]),
                       Pattern::BreakOrContinue);
    }
  }

  void look_for_copies() {
    const pipeline::Variables variables = pipeline::find_variables(function_);
    for (const ValueId phi : definitions_.ids())
      for (const ValueId argument : definitions_[phi].arguments)
        found_.insert_if(is_phi(argument) && variables.of[argument] != variables.of[phi], Pattern::CopiedVariable);
  }

  const ir::Function& function_;
  const ir::ShapeAnalysis analysis_;
  IndexVector<ValueId, Definition> definitions_;
  /// The compares that branches have tested. Any other value stands as a `copy` of itself.
  std::set<std::pair<Op, std::vector<ValueId>>> tested_;
  Patterns found_;
};

} // namespace

Patterns patterns_of(const ir::Program& program) {
  Patterns found;
  size_t blocks = 0;
  size_t instructions = 0;
  for (const ir::FunctionId id : program.functions.ids()) {
    const ir::Function& function = program.functions[id];
    found.insert(Search(function).run());
    size_t returns = 0;
    for (const BlockId block : ir::depth_first(ir::control_flow_graph(function)).preorder) {
      ++blocks;
      returns += function.blocks[block].terminator.kind == TerminatorKind::Return ? 1 : 0;
      for (const ir::Instruction& instruction : function.blocks[block].instructions)
        instructions += instruction.op == Op::Const ? 0 : 1;
    }
    found.insert_if(id != ir::entry_function && returns > 1 && function.result_types.size() > 1,
                    Pattern::HelperWithEarlyReturn);
  }
  found.insert_if(blocks >= 6 && instructions <= 3 * blocks, Pattern::Sparse);
  return found;
}

} // namespace ravel::fuzzers
