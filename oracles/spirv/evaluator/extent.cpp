#include "oracles/spirv/evaluator/extent.h"

#include "ir/graph.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using spv::Op;

uint32_t add(uint32_t a, uint32_t b) { return static_cast<uint32_t>(std::min<uint64_t>(uint64_t{a} + b, UINT32_MAX)); }

/// The function's body is construct 0, and its returns are its jumps. Parents come before their children.
struct Construct {
  size_t parent = 0;
  Id header = 0;
  bool repeats = false;
  uint32_t jumps = 0;
  /// The depth and the loops of what the construct holds. At first these count only the callees of its own blocks.
  uint32_t inner_nesting = 0;
  uint32_t inner_loops = 0;
};

std::vector<Id> targets(const Module& module, const Instruction& terminator) {
  const auto operands = terminator.operands;
  if (terminator.opcode == Op::OpBranch)
    return {operands[0]};
  if (terminator.opcode == Op::OpBranchConditional)
    return {operands[1], operands[2]};
  std::vector<Id> labels;
  if (terminator.opcode == Op::OpSwitch)
    for (size_t n = 1; n < operands.size(); n += module.case_value_words(terminator) + 1)
      labels.push_back(operands[n]);
  return labels;
}

class FunctionMeasure {
public:
  FunctionMeasure(const Module& module, const std::map<Id, Extent>& callees) : module_(module), callees_(callees) {}

  Extent measure(const Function& function) {
    for (const Block& block : function.blocks)
      blocks_[block.label] = &block;
    if (!function.blocks.empty())
      reach(function.blocks.front().label, 0);
    while (!pending_.empty()) {
      const auto [block, construct] = pending_.back();
      pending_.pop_back();
      visit(*block, construct);
    }
    for (size_t n = constructs_.size(); n-- > 1;) {
      const Construct& construct = constructs_[n];
      const uint32_t loops = add(construct.inner_loops, construct.repeats ? 1 : 0);
      if (construct.repeats)
        extent_.loops_at[construct.header] = loops;
      Construct& parent = constructs_[construct.parent];
      parent.inner_loops = add(parent.inner_loops, loops);
      parent.inner_nesting = std::max(parent.inner_nesting, add(construct.inner_nesting, 1 + construct.jumps));
    }
    extent_.nesting = add(constructs_[0].inner_nesting, constructs_[0].jumps);
    extent_.loops = constructs_[0].inner_loops;
    return std::move(extent_);
  }

private:
  void reach(Id label, size_t construct) {
    if (const auto unreached = blocks_.extract(label))
      pending_.emplace_back(unreached.mapped(), construct);
  }

  void visit(const Block& block, size_t outer) {
    // A header places its merge block and its continue target before any branch to them is seen.
    size_t own = outer;
    for (const Instruction& declaration : block.instructions) {
      const bool is_loop = declaration.opcode == Op::OpLoopMerge;
      if (!is_loop && declaration.opcode != Op::OpSelectionMerge)
        continue;
      own = constructs_.size();
      constructs_.push_back({outer, block.label, is_loop || block.terminator().opcode == Op::OpSwitch});
      reach(declaration.operands[0], outer);
      for (const Id label : declaration.operands.first(is_loop ? 2 : 1)) {
        reach(label, own);
        declared_by_[label] = own;
      }
    }

    extent_.instructions = add(extent_.instructions, static_cast<uint32_t>(block.instructions.size()));
    for (const Instruction& call : block.instructions) {
      const auto callee = call.opcode == Op::OpFunctionCall ? callees_.find(call.operands[0]) : callees_.end();
      if (callee == callees_.end())
        continue;
      extent_.instructions = add(extent_.instructions, callee->second.instructions);
      constructs_[own].inner_loops = add(constructs_[own].inner_loops, callee->second.loops);
      constructs_[own].inner_nesting = std::max(constructs_[own].inner_nesting, callee->second.nesting);
    }

    const Instruction& terminator = block.terminator();
    if ((terminator.opcode == Op::OpReturn || terminator.opcode == Op::OpReturnValue) && own != 0)
      ++constructs_[0].jumps;
    const bool is_undeclared_fork = terminator.opcode == Op::OpBranchConditional && own == outer;
    for (const Id label : targets(module_, terminator)) {
      if (const auto left = declared_by_.find(label);
          left != declared_by_.end() && (left->second != own || is_undeclared_fork))
        ++constructs_[left->second].jumps;
      reach(label, own);
    }
  }

  const Module& module_;
  const std::map<Id, Extent>& callees_;
  /// The blocks that have not been reached yet.
  std::map<Id, const Block*> blocks_;
  std::vector<std::pair<const Block*, size_t>> pending_;
  std::map<Id, size_t> declared_by_;
  std::vector<Construct> constructs_{1};
  Extent extent_;
};

/// The module's functions by their positions, in groups, with callers before their callees.
std::vector<std::vector<ir::BlockId>> callers_first(const Module& module) {
  std::map<Id, ir::BlockId> positions;
  for (const Function& function : module.functions())
    positions.emplace(function.definition->result, id_at<ir::BlockId>(positions.size()));
  std::vector<ir::Graph::Arc> calls;
  for (const Function& function : module.functions())
    for (const Block& block : function.blocks)
      for (const Instruction& call : block.instructions)
        if (call.opcode == Op::OpFunctionCall)
          calls.push_back({positions.at(function.definition->result), positions.at(call.operands[0])});
  return ir::strong_components({positions.size(), calls});
}

} // namespace

Extent measure_extent(const Module& module) {
  std::map<Id, Extent> measured;
  Extent largest;
  for (auto groups = callers_first(module); !groups.empty(); groups.pop_back())
    for (const ir::BlockId position : groups.back()) {
      const Function& function = module.functions()[index(position)];
      Extent extent = FunctionMeasure(module, measured).measure(function);
      largest.instructions = std::max(largest.instructions, extent.instructions);
      largest.nesting = std::max(largest.nesting, extent.nesting);
      largest.loops = std::max(largest.loops, extent.loops);
      largest.loops_at.merge(extent.loops_at);
      measured[function.definition->result] = std::move(extent);
    }
  return largest;
}

} // namespace ravel::spirv
