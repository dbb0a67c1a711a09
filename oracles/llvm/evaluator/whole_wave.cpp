// `llvm.amdgcn.strict.wwm` gives what its operand would be if every lane of the wave had computed it. So the operand's
// expression is run again, in a frame for each lane, from the calls of `llvm.amdgcn.set.inactive` that it starts with.

#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/meeting.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace ravel::llvm_ir {
namespace {

namespace intrinsic = llvm::Intrinsic;
using llvm::Instruction;

/// Each instruction's place in an order that has operands first.
using Expression = llvm::DenseMap<const Instruction*, size_t>;

bool is_start(const Instruction& instruction) {
  return intrinsic_id(instruction) == intrinsic::amdgcn_set_inactive &&
         llvm::isa<llvm::Constant>(instruction.getOperand(1));
}

/// Whether running the instruction again can do nothing but give its result.
bool can_repeat(const Instruction& instruction) {
  constexpr unsigned moves[] = {intrinsic::amdgcn_update_dpp, intrinsic::amdgcn_permlanex16,
                                intrinsic::amdgcn_permlane64, intrinsic::amdgcn_readlane, intrinsic::amdgcn_writelane};
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
    return (llvm::isa<llvm::MinMaxIntrinsic>(call) || llvm::is_contained(moves, intrinsic_id(*call))) &&
           !call->getAttributes().hasAttrSomewhere(llvm::Attribute::NoUndef);
  return llvm::isa<llvm::BinaryOperator, llvm::ICmpInst, llvm::SelectInst, llvm::BitCastInst>(instruction) &&
         !instruction.isIntDivRem();
}

/// The instructions that compute a value. The result is absent if one of them has no value in an inactive lane, as is
/// so for a phi or a load.
std::optional<Expression> expression_of(const llvm::Value* root) {
  Expression expression;
  llvm::SmallVector<std::pair<const llvm::Value*, bool>> pending{{root, false}};
  while (!pending.empty()) {
    const auto [value, expanded] = pending.pop_back_val();
    const auto* instruction = llvm::dyn_cast<Instruction>(value);
    if (llvm::isa<llvm::Constant>(value) || expression.contains(instruction))
      continue;
    if (!instruction || (!is_start(*instruction) && !can_repeat(*instruction)))
      return std::nullopt;
    if (expanded || is_start(*instruction)) {
      expression.insert({instruction, expression.size()});
      continue;
    }
    pending.emplace_back(value, true);
    for (const llvm::Value* operand : instruction->operand_values())
      pending.emplace_back(operand, false);
  }
  return expression;
}

} // namespace

bool meet_whole_wave(const Meeting& meeting) {
  const auto expression = expression_of(meeting.step.source->getOperand(0));
  if (!expression)
    return false;
  std::vector<const Step*> steps;
  for (const Step& step : meeting.code.steps)
    if (expression->contains(step.source))
      steps.push_back(&step);
  std::ranges::stable_sort(steps, {}, [&](const Step* step) { return expression->lookup(step->source); });

  const Lanes all{low_mask(meeting.wave_size())};
  const size_t size = meeting.code.value_cells + meeting.code.constants.size();
  std::vector<Cell> cells(size * meeting.wave_size());
  std::array<Cell*, max_wave_lanes> frames{};
  for (const uint32_t lane : all) {
    frames[lane] = &cells[size * lane];
    std::copy_n(meeting.frames[meeting.has(lane) ? lane : meeting.first()], size, frames[lane]);
  }

  for (const Step* step : steps) {
    const Meeting whole{meeting.machine, *step, meeting.code, all, frames};
    if (is_meeting(*step) && !is_start(*step->source)) {
      if (!meet(whole))
        return false;
      continue;
    }
    for (const uint32_t lane : all)
      if (is_meeting(*step) && !meeting.has(lane))
        std::copy_n(whole.operand(lane, 1), step->result_width, whole.result(lane).begin());
      else if (!is_meeting(*step) && step->run(meeting.machine, *step, frames[lane]) != step->next())
        return false;
  }
  for (const uint32_t lane : meeting.active)
    std::copy_n(frames[lane] + meeting.step.list[0], meeting.step.result_width, meeting.result(lane).begin());
  return true;
}

} // namespace ravel::llvm_ir
