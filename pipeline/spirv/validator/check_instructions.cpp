#include "pipeline/spirv/validator/checks.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using spv::Op;

class InstructionChecker {
public:
  InstructionChecker(const Module& module, const Function& function, const Skeleton& skeleton,
                     const ir::Dominators& dominators)
      : module_(module), function_(function), skeleton_(skeleton), dominators_(dominators) {}

  Check check(BlockId block) const {
    const Block& source = function_.blocks[index(block)];
    std::vector<BlockId> parents;
    bool past_phis = false;
    for (const Instruction& instruction : source.instructions) {
      if (instruction.opcode != Op::OpPhi) {
        // An extended instruction may stand among the phis, since it may be only debug information, depending on its
        // set.
        past_phis |= instruction.opcode != Op::OpLine && instruction.opcode != Op::OpNoLine &&
                     instruction.opcode != Op::OpExtInst;
        continue;
      }
      if (past_phis || block == ir::entry_block)
        return phi_breach(instruction, past_phis ? "follows another instruction" : "is in the first block", {block});
      if (parents.empty())
        parents = distinct_predecessors(block);
      RAVEL_TRY(check_phi(instruction, block, parents));
    }
    return check_terminator(source.terminator(), block);
  }

private:
  /// The block's predecessors, each once, sorted by label.
  std::vector<BlockId> distinct_predecessors(BlockId block) const {
    const auto all = skeleton_.branches.predecessors(block);
    std::vector<BlockId> parents(all.begin(), all.end());
    std::ranges::sort(parents, {}, [&](BlockId parent) { return skeleton_.labels[parent]; });
    parents.erase(std::ranges::unique(parents).begin(), parents.end());
    return parents;
  }

  std::unexpected<Breach> phi_breach(const Instruction& phi, std::string_view text, std::vector<BlockId> blocks) const {
    return skeleton_.breach(Rule::Phi, fmt::format("the OpPhi %{} in {{0}} {}", phi.result, text), std::move(blocks));
  }

  Check check_phi(const Instruction& phi, BlockId block, const std::vector<BlockId>& parents) const {
    std::vector<std::pair<Id, Id>> by_parent;
    for (size_t at = 0; at + 1 < phi.operands.size(); at += 2)
      by_parent.emplace_back(phi.operands[at + 1], phi.operands[at]);
    std::ranges::sort(by_parent);
    if (phi.operands.size() != 2 * parents.size())
      return phi_breach(phi, "does not have one value for each predecessor", {block});
    for (size_t at = 0; at < parents.size(); ++at) {
      const auto [label, value] = by_parent[at];
      if (label != skeleton_.labels[parents[at]])
        return phi_breach(phi, "does not have one value for each predecessor", {block});
      const Instruction* definition = module_.definition(value);
      if (definition && definition->type != phi.type)
        return phi_breach(phi, "takes a value of another type from {1}", {block, parents[at]});
      if (!available(definition, parents[at]))
        return phi_breach(phi, "takes from {1} a value whose definition does not dominate it", {block, parents[at]});
    }
    return {};
  }

  Check check_terminator(const Instruction& terminator, BlockId block) const {
    const bool is_switch = terminator.opcode == Op::OpSwitch;
    if (!is_switch && terminator.opcode != Op::OpBranchConditional)
      return {};
    if (const Instruction* operand = module_.definition(terminator.operands[0])) {
      const Instruction* type = module_.definition(operand->type);
      if (!type || type->opcode != (is_switch ? Op::OpTypeInt : Op::OpTypeBool))
        return skeleton_.breach(Rule::BranchOperand,
                                is_switch ? "the selector of {0} is no integer" : "the condition of {0} is no Boolean",
                                {block});
      if (!available(operand, block))
        return skeleton_.breach(Rule::BranchOperand, "{0} branches on a value whose definition does not dominate it",
                                {block});
    }
    if (!is_switch)
      return {};
    const size_t words = module_.case_value_words(terminator);
    std::vector<std::pair<uint32_t, uint32_t>> values;
    for (size_t at = 2; at < terminator.operands.size(); at += words + 1)
      values.emplace_back(terminator.operands[at], terminator.operands[at + words - 1]);
    std::ranges::sort(values);
    if (std::ranges::adjacent_find(values) != values.end())
      return skeleton_.breach(Rule::BranchOperand, "the switch of {0} has one value twice", {block});
    return {};
  }

  /// Whether a value may be used at the end of a block. One with no known definition may come from a newer opcode.
  bool available(const Instruction* definition, BlockId user) const {
    if (!definition || !dominators_.reachable(user))
      return true;
    const auto home = std::ranges::lower_bound(function_.blocks, definition, {},
                                               [](const Block& block) { return &block.terminator(); });
    const bool in_block = home != function_.blocks.end() && definition >= home->instructions.data();
    return !in_block || dominators_.dominates(id_at<BlockId>(home - function_.blocks.begin()), user);
  }

  const Module& module_;
  const Function& function_;
  const Skeleton& skeleton_;
  const ir::Dominators& dominators_;
};

} // namespace

Check check_instructions(const Module& module, const Function& function, const Skeleton& skeleton,
                         const ir::Dominators& dominators) {
  const InstructionChecker checker(module, function, skeleton, dominators);
  for (const BlockId block : skeleton.nodes.ids())
    RAVEL_TRY(checker.check(block));
  return {};
}

} // namespace ravel::spirv
