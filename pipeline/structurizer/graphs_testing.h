#pragma once

#include "ir/case.h"
#include "ir/dominators.h"
#include "ir/edit.h"

namespace ravel::structurizer::testing {

/// Each block's targets.
using Successors = std::vector<std::vector<uint32_t>>;

/// A case with this graph. Each block stirs its parameter with a value of its immediate dominator, emits it, and
/// branches on it, so a wrong edge or a wrong value shows. Lanes need not finish.
inline ir::Case case_on(const Successors& successors) {
  using namespace ir;
  Function function{"main", {Type::I32}};
  function.blocks.resize(successors.size());
  for (const BlockId block : function.blocks.ids()) {
    function.value_types.add(Type::I32); // The stirred value has the number of its block.
    for (const uint32_t target : successors[index(block)])
      function.blocks[block].terminator.edges.push_back({id_at<BlockId>(target)});
  }
  const Dominators dominators(control_flow_graph(function));
  for (const BlockId block : function.blocks.ids()) {
    const auto op = [&](Op code, ValueId value, uint32_t bits, Type type = Type::I32) {
      return append(function, block, code, type, {value, append_constant(function, block, Type::I32, bits)});
    };
    const ValueId given = block == entry_block ? append(function, block, Op::LaneId, Type::I32)
                                               : add_parameter(function, block, Type::I32);
    const ValueId product = op(Op::Mul, op(Op::Add, given, index(block) + 1), 0x9e3779b1);
    const auto above = dominators.immediate(block);
    const auto stirred = id_at<ValueId>(index(block));
    function.blocks[block].instructions.push_back(
        {Op::Add, {stirred}, {product, above ? id_at<ValueId>(index(*above)) : given}});
    function.blocks[block].instructions.push_back({Op::Emit, {}, {stirred}});

    Terminator& terminator = function.blocks[block].terminator;
    const size_t edges = terminator.edges.size();
    for (uint32_t edge = 0; edge < edges; ++edge)
      terminator.edges[edge].arguments = {edge % 2 == 0 ? stirred : product};
    if (edges == 0) {
      terminator = Terminator::ret({stirred});
    } else if (edges == 1) {
      terminator.kind = TerminatorKind::Br;
    } else if (edges == 2) {
      terminator.kind = TerminatorKind::CondBr;
      terminator.operands = {op(Op::SLt, stirred, 0, Type::I1)};
    } else {
      terminator.kind = TerminatorKind::Switch;
      terminator.operands = {op(Op::LShr, stirred, 30)};
      for (uint32_t value = 0; value + 1 < edges; ++value)
        terminator.case_values.push_back(value);
    }
  }
  Case subject{.launch = {.group_size = {8, 1, 1}}};
  subject.program.functions.add(std::move(function));
  return subject;
}

/// Copies of a piece between a first block and a last. The piece's targets count from its own first block.
inline Successors chain(const Successors& piece, size_t blocks) {
  Successors graph{{1}};
  while (graph.size() < blocks) {
    const size_t first = graph.size();
    graph.insert(graph.end(), piece.begin(), piece.end());
    for (size_t block = first; block < graph.size(); ++block)
      for (uint32_t& target : graph[block])
        target += first;
  }
  graph.emplace_back();
  return graph;
}

inline const Successors diamond{{1, 2}, {3}, {3}, {4}};
inline const Successors loop{{1, 2}, {0}, {3}};
inline const Successors irreducible_cycle{{1, 2}, {3}, {1, 4}, {2, 4}};

} // namespace ravel::structurizer::testing
