#include "pipeline/spirv/validator/skeleton.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using spv::Op;
using Ending = Skeleton::Ending;

Ending ending_of(const ir::Terminator& terminator) {
  if (terminator.kind == ir::TerminatorKind::CondBr)
    return Ending::Conditional;
  if (terminator.kind == ir::TerminatorKind::Switch)
    return Ending::Switch;
  return terminator.edges.empty() ? Ending::Exit : Ending::Branch;
}

/// Turns one function's label operands into blocks.
class Reader {
public:
  Reader(const Module& module, const Function& function) : module_(module), function_(function) {
    skeleton_.name = fmt::format("%{}", function.definition->result);
    skeleton_.nodes.resize(function.blocks.size());
    for (const Block& block : function.blocks)
      skeleton_.labels.add(block.label);
  }

  std::expected<Skeleton, Breach> read() && {
    for (const BlockId block : skeleton_.nodes.ids()) {
      RAVEL_TRY(read_declaration(block));
      RAVEL_TRY(read_terminator(block));
    }
    skeleton_.branches = ir::Graph(skeleton_.nodes.size(), arcs_);
    return std::move(skeleton_);
  }

private:
  std::expected<BlockId, Breach> resolve(BlockId user, Id id) const {
    // Blocks stand in the order of their instructions, so the label's address finds its block.
    const Instruction* label = module_.definition(id);
    const auto found = std::ranges::upper_bound(function_.blocks, label, {},
                                                [](const Block& block) { return block.instructions.data(); });
    if (found == function_.blocks.end() || found->label != id)
      return skeleton_.breach(Rule::Label, fmt::format("{{0}} names %{}, which is no block of this function", id),
                              {user});
    return id_at<BlockId>(found - function_.blocks.begin());
  }

  Check read_declaration(BlockId block) {
    const auto instructions = function_.blocks[index(block)].instructions;
    for (const Instruction& instruction : instructions) {
      if (instruction.opcode != Op::OpLoopMerge && instruction.opcode != Op::OpSelectionMerge)
        continue;
      if (&instruction + 1 != &instructions.back())
        return skeleton_.breach(Rule::MergePlacement, "the merge instruction of {0} is not its last but one", {block});
      RAVEL_LET(merge, resolve(block, instruction.operands[0]));
      skeleton_.nodes[block].merge = merge;
      if (instruction.opcode == Op::OpLoopMerge) {
        RAVEL_LET(continue_target, resolve(block, instruction.operands[1]));
        skeleton_.nodes[block].continue_target = continue_target;
      }
    }
    return {};
  }

  Check read_terminator(BlockId block) {
    const Instruction& terminator = function_.blocks[index(block)].terminator();
    const auto operands = terminator.operands;
    if (terminator.opcode == Op::OpBranch)
      return add_branches(block, Ending::Branch, operands, 1, operands.size() == 1);
    if (terminator.opcode == Op::OpBranchConditional) // Two branch weights may follow.
      return add_branches(block, Ending::Conditional, operands.subspan(1, 2), 1,
                          operands.size() == 3 || operands.size() == 5);
    if (terminator.opcode == Op::OpSwitch) {
      const size_t stride = module_.case_value_words(terminator) + 1;
      return add_branches(block, Ending::Switch, operands.subspan(1), stride, (operands.size() - 2) % stride == 0);
    }
    return {};
  }

  Check add_branches(BlockId block, Ending ending, std::span<const uint32_t> labels, size_t stride, bool well_sized) {
    if (!well_sized)
      return skeleton_.breach(Rule::BranchOperand, "the terminator of {0} has a wrong number of operands", {block});
    skeleton_.nodes[block].ending = ending;
    for (size_t at = 0; at < labels.size(); at += stride) {
      RAVEL_LET(target, resolve(block, labels[at]));
      arcs_.push_back({block, target});
    }
    return {};
  }

  const Module& module_;
  const Function& function_;
  Skeleton skeleton_;
  std::vector<ir::Graph::Arc> arcs_;
};

} // namespace

Skeleton Skeleton::of(const ir::Function& function) {
  Skeleton skeleton{.name = "@" + function.name};
  skeleton.nodes.reserve(function.blocks.size());
  std::vector<ir::Graph::Arc> arcs;
  arcs.reserve(2 * function.blocks.size());
  for (const ir::Block& block : function.blocks) {
    const BlockId id = skeleton.nodes.add({ending_of(block.terminator), block.merge, block.continue_target});
    for (const ir::Edge& edge : block.terminator.edges)
      arcs.push_back({id, edge.target});
  }
  skeleton.branches = ir::Graph(skeleton.nodes.size(), arcs);
  return skeleton;
}

std::expected<Skeleton, Breach> Skeleton::of(const Module& module, const Function& function) {
  return Reader(module, function).read();
}

std::vector<ir::Graph::Arc> Skeleton::structural_arcs() const {
  std::vector<ir::Graph::Arc> arcs;
  arcs.reserve(2 * nodes.size());
  for (const BlockId block : nodes.ids())
    for (const BlockId target : branches.successors(block))
      arcs.push_back({block, target});
  for (const BlockId block : nodes.ids())
    for (const auto& declared : {nodes[block].continue_target, nodes[block].merge})
      if (declared)
        arcs.push_back({block, *declared});
  return arcs;
}

std::string Skeleton::label(BlockId block) const {
  return labels.empty() ? fmt::format("^b{}", index(block)) : fmt::format("%{}", labels[block]);
}

std::unexpected<Breach> Skeleton::breach(Rule rule, std::string_view text, std::vector<BlockId> blocks) const {
  std::array<std::string, 4> names;
  std::ranges::transform(blocks, names.begin(), [&](BlockId block) { return label(block); });
  const std::string sentence = fmt::format(fmt::runtime(text), names[0], names[1], names[2], names[3]);
  return std::unexpected(
      Breach{.rule = rule, .message = fmt::format("in {}, {}", name, sentence), .blocks = std::move(blocks)});
}

std::unexpected<Breach> Skeleton::edge_breach(Rule rule, std::string_view text, std::vector<BlockId> blocks) const {
  const ir::Graph::Arc edge{blocks[0], blocks[1]};
  auto failure = breach(rule, text, std::move(blocks));
  failure.error().edge = edge;
  return failure;
}

} // namespace ravel::spirv
