#pragma once

#include "ir/dominators.h"
#include "ir/edit.h"
#include "oracles/oracle.h"

#include <set>

namespace ravel::cures {

/// The end of a block, where instructions are added.
struct Cursor {
  const ir::Launch& launch;
  ir::Function& function;
  ir::BlockId block;

  ir::ValueId add(ir::Op op, ir::Type type, std::vector<ir::ValueId> operands = {}) const {
    return ir::append(function, block, op, type, std::move(operands));
  }
  /// An `i1` that is false in every lane, which no compiler can know.
  ir::ValueId never() const;
  /// The same value, which no compiler can see through. It may add a word to the case's inputs.
  ir::ValueId hidden(ir::ValueId value, ir::Inputs& inputs) const;
  /// An edge that passes zeros.
  ir::Edge edge_with_zeros(ir::BlockId target) const;
};

/// Offers each instruction for a change. What `rewrite` adds at the cursor comes before that instruction. Says whether
/// any call returned true.
bool rewrite_instructions(ir::Case& subject,
                          const std::function<bool(ir::FunctionId, const Cursor&, ir::Instruction&)>& rewrite);

/// Passes one operand of each instruction that `picks` through `Cursor::hidden`, and says whether there was any.
bool hide_operand(ir::Case& subject, size_t position,
                  const std::function<bool(ir::FunctionId, const ir::Function&, const ir::Instruction&)>& picks);

using Results = std::set<std::pair<ir::FunctionId, ir::ValueId>>;
/// The results of the instructions with two operands that some lane runs in a way that `holds`.
Results results_where(const ir::Case& subject, const std::function<bool(ir::Op, ir::Type, uint64_t, uint64_t)>& holds);

/// Changes a function that has SPIR-V's structure, and says whether it did. It may leave SSA form.
using StructuredRewrite = bool (*)(const ir::Launch&, ir::Function&);
/// Rewrites each function of the case that the SPIR-V emitter is given. One whose declarations would then be invalid
/// stays as it was.
oracles::Cure before_spirv(std::string name, StructuredRewrite rewrite);

/// Gives the function the structurizer's declarations in place of its own.
bool restructure(ir::Function& function);

// These three take the dominators of the structural graph.

/// The blocks of a header's construct, itself included.
std::vector<ir::BlockId> blocks_within(const ir::Function& function, const ir::Dominators& dominators,
                                       ir::BlockId header);
/// The header of the innermost loop that has a block, other than one that the block heads.
std::optional<ir::BlockId> loop_round(const ir::Function& function, const ir::Dominators& dominators,
                                      ir::BlockId block);
/// The case of a switch that the one which begins at `start` falls through to.
std::optional<ir::BlockId> falls_through_to(const ir::Function& function, const ir::Dominators& dominators,
                                            ir::BlockId header, ir::BlockId start);

/// Adds a block that leads to `target`, and takes the edges that enter that from the blocks which a header dominates.
ir::BlockId add_block_before(ir::Function& function, ir::BlockId header, ir::BlockId target);

/// If a construct's merge block is the header of a loop, gives the construct a merge block of its own, and says so.
bool separate_merge(ir::Function& function, ir::BlockId header);

/// Gives a loop a break that no lane takes, before all that the loop does. False if its header allows none.
bool add_unused_break(const ir::Launch& launch, ir::Function& function, ir::BlockId header);

} // namespace ravel::cures
