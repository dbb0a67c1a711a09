#include "fuzzers/mutators/edits.h"
#include "ir/cycles.h"
#include "ir/dominators.h"
#include "ir/edit.h"
#include "ir/ssa.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::Function;
using ir::Op;
using ir::TerminatorKind;
using ir::Type;
using ir::ValueId;

struct EdgePlace {
  Function& function;
  BlockId block;
  size_t position;

  ir::Edge& edge() const { return function.blocks[block].terminator.edges[position]; }
};

std::optional<EdgePlace> any_edge(ir::Program& program, Choices& choices) {
  Function& function = program.functions[any_function(program, choices)];
  const BlockId block = any_block(function, choices);
  const size_t edges = function.blocks[block].terminator.edges.size();
  if (edges == 0)
    return std::nullopt;
  return EdgePlace{function, block, choices.below(edges)};
}

/// A value of the type that the end of a reachable block may use.
ValueId value_at_end(Function& function, const ir::Dominators& dominators, BlockId block, Type type, Choices& choices) {
  std::vector<ValueId> values;
  for (std::optional at = block; at && values.size() < 8; at = dominators.immediate(*at))
    for_each_definition(function.blocks[*at], [&](ValueId value) {
      if (function.type(value) == type)
        values.push_back(value);
    });
  return values.empty() ? ir::append_constant(function, block, type, choices.bits32()) : choices.pick(values);
}

ir::Edge new_edge(Function& function, BlockId from, BlockId to, Choices& choices) {
  const ir::Dominators dominators(ir::control_flow_graph(function));
  ir::Edge edge{to};
  for (Type type : ir::types_of(function, function.blocks[to].parameters))
    edge.arguments.push_back(value_at_end(function, dominators, from, type, choices));
  return edge;
}

/// Draws a block that is a few edges away, in either direction. Far jumps would mostly skip the program. The function
/// must have an edge.
BlockId nearby_target(const Function& function, BlockId from, Choices& choices) {
  const ir::Graph graph = ir::structural_graph(function);
  BlockId at = from;
  for (uint32_t steps = choices.between(1, 4); steps > 0 || at == ir::entry_block; steps -= steps > 0 ? 1 : 0) {
    const bool forwards = graph.predecessors(at).empty() || (!graph.successors(at).empty() && choices.percent(60));
    at = choices.pick(forwards ? graph.successors(at) : graph.predecessors(at));
  }
  return at;
}

/// Adds a word to each lane's row of inputs for a new branch to read, and returns its position. Rows stop growing at
/// some point, and words are shared from then on.
uint32_t lane_word(ir::Case& subject, Choices& choices) {
  ir::Inputs& inputs = subject.inputs;
  if (inputs.lane_words >= 32)
    return choices.below(inputs.lane_words);
  Choices words(choices.bits32());
  std::vector<uint32_t> rows;
  for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane) {
    rows.insert(rows.end(), inputs.row(lane).begin(), inputs.row(lane).end());
    rows.push_back(words.bits32());
  }
  inputs.per_lane = std::move(rows);
  return inputs.lane_words++;
}

/// Ends a block in a branch on the next of four bits of a lane's input. A terminator other than `br` moves to a new
/// block first.
void add_branch(ir::Case& subject, Function& function, BlockId from, BlockId to, Choices& choices) {
  if (function.blocks[from].terminator.kind != TerminatorKind::Br)
    ir::split_block(function, from, function.blocks[from].instructions.size());
  ir::Edge added = new_edge(function, from, to, choices);

  const auto constant = [&](BlockId block, uint32_t bits) {
    return ir::append_constant(function, block, Type::I32, bits);
  };
  const ValueId word = ir::append(function, ir::entry_block, Op::LaneInput, Type::I32, {}, lane_word(subject, choices));
  const ValueId bits = ir::append(function, ir::entry_block, Op::And, Type::I32, {word, constant(ir::entry_block, 15)});
  const ValueId taken = ir::append(function, from, Op::Trunc, Type::I1, {bits});
  const ValueId one = constant(from, 1);
  function.blocks[from].instructions.push_back({Op::LShr, {bits}, {bits, one}});

  ir::Edge old = function.blocks[from].terminator.edges[0];
  if (choices.one_in(2))
    function.blocks[from].terminator = ir::Terminator::cond_br(taken, std::move(added), std::move(old));
  else
    function.blocks[from].terminator = ir::Terminator::cond_br(ir::append(function, from, Op::Not, Type::I1, {taken}),
                                                               std::move(old), std::move(added));
  ir::rebuild_ssa(function, ir::Unassigned::Zero);
}

} // namespace

ir::FunctionId any_function(const ir::Program& program, Choices& choices) {
  std::vector<uint32_t> sizes;
  for (const Function& function : program.functions)
    sizes.push_back(static_cast<uint32_t>(function.blocks.size()));
  return id_at<ir::FunctionId>(choices.weighted(sizes));
}

BlockId any_block(const Function& function, Choices& choices) {
  return choices.pick(ir::depth_first(ir::control_flow_graph(function)).preorder);
}

bool retarget_edge(ir::Case& subject, Choices& choices) {
  const auto place = any_edge(subject.program, choices);
  if (!place)
    return false;
  const BlockId target = nearby_target(place->function, place->block, choices);
  if (target == place->edge().target)
    return false;
  place->edge() = new_edge(place->function, place->block, target, choices);
  ir::rebuild_ssa(place->function, ir::Unassigned::Zero);
  return true;
}

bool add_edge(ir::Case& subject, Choices& choices) {
  const bool declared = ir::has_declarations(subject.program);
  Function& function = subject.program.functions[any_function(subject.program, choices)];
  const BlockId from = any_block(function, choices);
  if (function.blocks.size() == 1 || function.blocks[ir::entry_block].terminator.edges.empty())
    ir::split_block(function, from, choices.below(function.blocks[from].instructions.size() + 1));
  const BlockId to = nearby_target(function, from, choices);
  add_branch(subject, function, from, to, choices);
  // A break or a continue needs no declaration, and any other branch does.
  if (ir::Block& block = function.blocks[from]; declared && !block.merge && choices.one_in(2))
    block.merge = choices.pick(block.terminator.edges).target;
  return true;
}

bool remove_edge(ir::Case& subject, Choices& choices) {
  const auto place = any_edge(subject.program, choices);
  if (!place || place->function.blocks[place->block].terminator.edges.size() < 2)
    return false;
  ir::Block& block = place->function.blocks[place->block];
  ir::Terminator& terminator = block.terminator;
  terminator.edges.erase(terminator.edges.begin() + static_cast<ptrdiff_t>(place->position));
  if (terminator.edges.size() > 1) {
    // When a switch's default is removed, its first case becomes the default.
    terminator.case_values.erase(terminator.case_values.begin() +
                                 std::max<ptrdiff_t>(static_cast<ptrdiff_t>(place->position) - 1, 0));
  } else {
    terminator = ir::Terminator::br(terminator.edges[0]);
    if (!block.continue_target)
      block.merge.reset();
  }
  ir::remove_unreachable_blocks(place->function);
  ir::rebuild_ssa(place->function, ir::Unassigned::Zero);
  return true;
}

bool make_irreducible(ir::Case& subject, Choices& choices) {
  Function& function = subject.program.functions[any_function(subject.program, choices)];
  const ir::Graph graph = ir::control_flow_graph(function);
  const ir::Cycles cycles(graph);
  if (cycles.all().empty())
    return false;
  const ir::Cycle cycle = choices.pick(cycles.all());
  if (cycle.irreducible())
    return false;
  const BlockId header = cycle.entries[0];
  BlockId side = choices.pick(cycle.blocks);
  if (side == header)
    side = ir::split_block(function, header, choices.below(function.blocks[header].instructions.size() + 1));
  add_branch(subject, function, *ir::Dominators(graph).immediate(header), side, choices);
  return true;
}

bool insert_yield(ir::Case& subject, Choices& choices) {
  Function& function = subject.program.functions[any_function(subject.program, choices)];
  const BlockId block = any_block(function, choices);
  const BlockId resume =
      ir::split_block(function, block, choices.below(function.blocks[block].instructions.size() + 1));
  const ValueId value =
      value_at_end(function, ir::Dominators(ir::control_flow_graph(function)), block, Type::I32, choices);
  function.blocks[block].terminator = ir::Terminator::yield(value, {resume});
  // Unreachable blocks may have used values that have now left the first block.
  ir::rebuild_ssa(function, ir::Unassigned::Zero);
  return true;
}

bool split_edge(ir::Case& subject, Choices& choices) {
  const auto place = any_edge(subject.program, choices);
  if (place)
    ir::split_edge(place->function, place->block, place->position);
  return place.has_value();
}

bool copy_argument(ir::Case& subject, Choices& choices) {
  const auto place = any_edge(subject.program, choices);
  if (!place || place->edge().arguments.empty())
    return false;
  ValueId& argument = place->edge().arguments[choices.below(place->edge().arguments.size())];
  argument = ir::append(place->function, place->block, Op::Copy, place->function.type(argument), {argument},
                        choices.below(ir::copy_spellings));
  return true;
}

} // namespace ravel::fuzzers
