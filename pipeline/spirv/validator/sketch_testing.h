#pragma once

#include "ir/case.h"
#include "ir/edit.h"
#include "support/text.h"

namespace ravel::spirv::testing {

/// A case with one function, from a sketch such as `m3 1 2 | 3 | 3 | ret`. Bars part the blocks, which count from 0.
/// `mN` and `cN` declare a merge and a continue target, and numbers are targets: two make a conditional branch, and
/// `sw` a switch whose default comes first. Lanes take the first target.
inline ir::Case sketch(std::string_view text) {
  using namespace ir;
  ir::Function function{"main", {Type::I32}};
  const auto block_at = [](std::string_view digits) { return id_at<BlockId>(parse_unsigned(digits).value()); };
  const std::vector<std::string> blocks = split(text, '|');
  function.blocks.resize(blocks.size());
  const ValueId zero = append_constant(function, entry_block, Type::I32, 0);
  const ValueId yes = append_constant(function, entry_block, Type::I1, 1);
  for (const BlockId id : function.blocks.ids()) {
    ir::Block& block = function.blocks[id];
    std::vector<Edge> edges;
    for (const std::string& word : split(blocks[index(id)], ' ')) {
      if (word[0] == 'm' || word[0] == 'c')
        (word[0] == 'm' ? block.merge : block.continue_target) = block_at(word.substr(1));
      else if (word != "sw" && word != "ret")
        edges.push_back({block_at(word)});
    }
    if (blocks[index(id)].contains("sw")) {
      block.terminator = {TerminatorKind::Switch, {zero}, edges};
      for (uint32_t value = 1; value < edges.size(); ++value)
        block.terminator.case_values.push_back(value);
    } else {
      block.terminator = edges.empty()       ? Terminator::ret({zero})
                         : edges.size() == 1 ? Terminator::br(edges[0])
                                             : Terminator::cond_br(yes, edges[0], edges[1]);
    }
  }
  return {.program = {.functions = {std::move(function)}}};
}

} // namespace ravel::spirv::testing
