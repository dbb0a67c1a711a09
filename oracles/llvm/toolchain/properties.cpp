#include "oracles/llvm/toolchain/properties.h"

#include "ir/cycles.h"
#include "oracles/llvm/evaluator/machine.h"
#include "oracles/llvm/toolchain/module.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace ravel::llvm_ir {
namespace {

/// A function as Ravel's own graph analyses see it, so that a pass is not judged by the analyses that it used.
class FunctionGraph {
public:
  explicit FunctionGraph(const llvm::Function& subject) : function_(subject) {}

  // Each of these gives a block that shows the property to be missing, or null.

  const llvm::BasicBlock* other_terminator() {
    return find_block([](const llvm::Instruction& end) {
      return std::string_view(end.getOpcodeName()) != "br" &&
             !llvm::isa<llvm::SwitchInst, llvm::ReturnInst, llvm::UnreachableInst>(end);
    });
  }

  const llvm::BasicBlock* any_switch() {
    return find_block([](const llvm::Instruction& end) { return llvm::isa<llvm::SwitchInst>(end); });
  }

  const llvm::BasicBlock* second_return() {
    int returns = 0;
    // A `musttail` call keeps its own return.
    return find_block([&](const llvm::Instruction& end) {
      return llvm::isa<llvm::ReturnInst>(end) && !end.getParent()->getTerminatingMustTailCall() && ++returns == 2;
    });
  }

  const llvm::BasicBlock* irreducible_entry() {
    for (const ir::Cycle& cycle : cycles().all())
      if (cycle.irreducible())
        return blocks_[cycle.entries[0]];
    return nullptr;
  }

  const llvm::BasicBlock* second_exit() {
    if (!cycles().reducible())
      return nullptr;
    for (const ir::CycleId loop : cycles().all().ids()) {
      std::optional<ir::BlockId> exit;
      for (const ir::BlockId block : cycles()[loop].blocks)
        for (const ir::BlockId target : graph_->successors(block))
          if (!cycles().contains(loop, target) && std::exchange(exit, target).value_or(target) != target)
            return blocks_[target];
    }
    return nullptr;
  }

private:
  const llvm::BasicBlock* find_block(auto&& test) const {
    for (const llvm::BasicBlock& block : function_)
      if (test(block.back()))
        return &block;
    return nullptr;
  }

  const ir::Cycles& cycles() {
    if (cycles_)
      return *cycles_;
    llvm::DenseMap<const llvm::BasicBlock*, ir::BlockId> ids;
    for (const llvm::BasicBlock& block : function_)
      ids[&block] = blocks_.add(&block);
    std::vector<ir::Graph::Arc> arcs;
    for (const ir::BlockId id : blocks_.ids())
      for (const llvm::BasicBlock* target : llvm::successors(blocks_[id]))
        arcs.push_back({id, ids[target]});
    return cycles_.emplace(graph_.emplace(blocks_.size(), arcs));
  }

  const llvm::Function& function_;
  IndexVector<ir::BlockId, const llvm::BasicBlock*> blocks_;
  std::optional<ir::Graph> graph_;
  std::optional<ir::Cycles> cycles_;
};

struct Check {
  const llvm::BasicBlock* (FunctionGraph::*find)();
  std::string_view what;
};

/// The checks are in the order of `Property`.
constexpr Check checks[] = {
    {&FunctionGraph::other_terminator, "an exception edge, `indirectbr` or `callbr`"},
    {&FunctionGraph::any_switch, "a switch"},
    {&FunctionGraph::second_return, "a second return"},
    {&FunctionGraph::irreducible_entry, "an irreducible cycle"},
    {&FunctionGraph::second_exit, "a loop with several exit blocks"},
};

} // namespace

oracles::OrOutcome<std::optional<Breach>> find_breach(const oracles::Artifact& module,
                                                      std::span<const Property> properties) {
  if (properties.empty())
    return std::nullopt;
  RAVEL_LET(parsed, parse(module));
  for (const llvm::Function& function : parsed->module()) {
    // Passes leave an `optnone` function alone.
    if (function.isDeclaration() || function.hasOptNone())
      continue;
    FunctionGraph graph(function);
    for (const Property property : properties) {
      const Check& check = checks[std::to_underlying(property)];
      if (const llvm::BasicBlock* block = (graph.*check.find)())
        return Breach{check.what, fmt::format("at {} in {}", operand_name(*block), operand_name(function))};
    }
  }
  return std::nullopt;
}

} // namespace ravel::llvm_ir
