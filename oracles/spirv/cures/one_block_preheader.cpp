#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/editing.h"
#include "oracles/spirv/tools/artifact.h"

#include <algorithm>
#include <map>
#include <set>

namespace ravel::cures {
namespace {

using spirv::Id;
using spv::Op;

/// Whether an instruction's operand is the target of a branch, or a merge block or continue target that it declares.
bool is_label(const spirv::Module& module, const spirv::Instruction& instruction, size_t position) {
  switch (instruction.opcode) {
  case Op::OpBranch:
  case Op::OpSelectionMerge:
    return position == 0;
  case Op::OpLoopMerge:
    return position < 2;
  case Op::OpBranchConditional:
    return position == 1 || position == 2;
  case Op::OpSwitch:
    return position != 0 && (position - 1) % (module.case_value_words(instruction) + 1) == 0;
  default:
    return false;
  }
}

std::vector<Id> labels_in(const spirv::Module& module, const spirv::Instruction& instruction) {
  std::vector<Id> labels;
  for (size_t n = 0; n < instruction.operands.size(); ++n)
    if (is_label(module, instruction, n))
      labels.push_back(instruction.operands[n]);
  return labels;
}

/// The blocks that branch to themselves, and that are entered in any other way than by one plain branch.
std::set<Id> loops_without_preheader(const spirv::Module& module, const spirv::Function& function) {
  std::map<Id, std::vector<Op>> entering;
  std::set<Id> loops;
  for (const spirv::Block& block : function.blocks)
    for (const Id target : labels_in(module, block.terminator()))
      if (target == block.label)
        loops.insert(target);
      else
        entering[target].push_back(block.terminator().opcode);
  std::erase_if(loops, [&](Id loop) { return entering[loop].empty() || entering[loop] == std::vector{Op::OpBranch}; });
  return loops;
}

/// Writes a module again, with a new block before each such loop.
class Writer {
public:
  explicit Writer(const spirv::Module& module) : module_(module), bound_(module.bound()) {
    for (const spirv::Function& function : module.functions())
      for (const Id loop : loops_without_preheader(module, function))
        preheaders_[loop] = bound_++;
  }

  oracles::ArtifactPtr write() && {
    if (preheaders_.empty())
      return nullptr;
    constexpr size_t header_words = 5;
    constexpr size_t bound_word = 3;
    words_.assign(module_.words().begin(), module_.words().begin() + header_words);
    for (const spirv::Instruction& instruction : module_.globals())
      append_instruction(words_, instruction);
    for (const spirv::Function& function : module_.functions()) {
      append_instruction(words_, *function.definition);
      for (const spirv::Instruction* parameter : function.parameters)
        append_instruction(words_, *parameter);
      for (const spirv::Block& block : function.blocks)
        write(block);
      append_instruction(words_, {Op::OpFunctionEnd});
    }
    words_[bound_word] = bound_;
    return spirv::make_module_artifact(words_);
  }

private:
  /// The operands of each of a loop's phis, by its result.
  using Phis = std::map<Id, std::vector<uint32_t>>;

  /// Writes a preheader, whose phis take the values that enter the loop. Returns what the loop's own phis then take.
  Phis write_preheader(const spirv::Block& loop, Id preheader) {
    Phis phis;
    append_instruction(words_, {.opcode = Op::OpLabel, .result = preheader});
    for (const spirv::Instruction& phi : loop.instructions) {
      if (phi.opcode != Op::OpPhi)
        continue;
      std::vector<uint32_t> entering;
      std::vector<uint32_t>& own = phis[phi.result];
      for (size_t n = 0; n + 1 < phi.operands.size(); n += 2)
        std::ranges::copy(phi.operands.subspan(n, 2),
                          std::back_inserter(phi.operands[n + 1] == loop.label ? own : entering));
      const Id value = entering.size() == 2 ? entering[0] : bound_++;
      if (entering.size() != 2)
        append_instruction(words_, {Op::OpPhi, phi.type, value, entering});
      own.insert(own.end(), {value, preheader});
    }
    append_instruction(words_, {.opcode = Op::OpBranch, .operands = std::span(&loop.label, 1)});
    return phis;
  }

  void write(const spirv::Block& block) {
    Phis phis = preheaders_.contains(block.label) ? write_preheader(block, preheaders_.at(block.label)) : Phis();
    append_instruction(words_, {.opcode = Op::OpLabel, .result = block.label});
    for (const spirv::Instruction& instruction : block.instructions) {
      std::vector<uint32_t> operands(instruction.operands.begin(), instruction.operands.end());
      if (phis.contains(instruction.result))
        operands = phis.at(instruction.result);
      for (size_t n = 0; n < operands.size(); ++n)
        if (is_label(module_, instruction, n) && operands[n] != block.label && preheaders_.contains(operands[n]))
          operands[n] = preheaders_.at(operands[n]);
      append_instruction(words_, {instruction.opcode, instruction.type, instruction.result, operands});
    }
  }

  const spirv::Module& module_;
  Id bound_;
  /// The label of each new block, by that of its loop.
  std::map<Id, Id> preheaders_;
  std::vector<uint32_t> words_;
};

oracles::ArtifactPtr add_preheaders(const oracles::Artifact& artifact) {
  const auto module = spirv::read_module(artifact);
  return module ? Writer(*module).write() : nullptr;
}

} // namespace

/// When SPIRV-Tools gives a loop of one block a preheader, it goes on taking that new preheader for the loop's latch.
/// This gives each such loop a preheader before `loop-fusion` can.
oracles::Cure one_block_preheader() { return {.name = "one-block-preheader", .edit = {"loop-fusion", add_preheaders}}; }

} // namespace ravel::cures
