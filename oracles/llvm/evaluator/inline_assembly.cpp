// Inline assembly that holds no instruction, which code uses to hide a value from the optimiser or to keep it alive.

#include "oracles/llvm/evaluator/decoder.h"
#include "support/text.h"

#include <llvm/IR/InlineAsm.h>

namespace ravel::llvm_ir {
namespace {

/// A semicolon starts a comment only in AMDGPU's assembly.
bool is_empty(std::string_view text, bool is_for_amdgpu) {
  return std::ranges::all_of(split(text, '\n'), [&](const std::string& line) {
    return is_for_amdgpu && (line.starts_with(';') || line.starts_with("//"));
  });
}

/// The `immediate` cells get whatever a register held.
const Step* run_unwritten(Machine& machine, const Step& step, Cell* frame) {
  for (Cell& cell : std::span(frame + step.result, step.immediate))
    cell = {machine.choose() & 1, make_taint(Level::Open, step.place)};
  return step.next();
}

} // namespace

bool decode_assembly(Decoder& decoder, const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const auto* assembly = call ? llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
  if (!assembly || !is_empty(llvm::StringRef(assembly->getAsmString()), decoder.machine.rules.open_addresses))
    return false;
  const llvm::InlineAsm::ConstraintInfoVector constraints = assembly->ParseConstraints();
  if (llvm::any_of(constraints, [](const auto& constraint) { return constraint.isIndirect; }))
    return false;

  // The outputs come first, and the inputs follow.
  const auto* several = llvm::dyn_cast<llvm::StructType>(call->getType());
  const unsigned outputs = several ? several->getNumElements() : call->getType()->isVoidTy() ? 0 : 1;
  Slot result = decoder.result();
  for (unsigned n = 0; n < outputs; ++n) {
    llvm::Type* type = several ? several->getElementType(n) : call->getType();
    const uint32_t cells = decoder.shape(type).cells;
    const unsigned input = static_cast<unsigned>(constraints[n].MatchingInput) - outputs;
    // A scalar register holds one lane's value for the whole wave, and a lane mask is not a value of any one lane.
    const bool is_kept = constraints[n].hasMatchingInput() && call->getArgOperand(input)->getType() == type &&
                         !type->isIntOrIntVectorTy(1) && constraints[n].Codes.size() == 1 &&
                         (!decoder.machine.rules.open_addresses || constraints[n].Codes[0] == "v" ||
                          (constraints[n].Codes[0] == "s" && is_uniform_by_origin(*call->getArgOperand(input))));
    if (is_kept)
      decoder.move(result, decoder.operand(input), cells);
    else
      decoder.add({.run = run_unwritten, .result = result, .immediate = cells});
    result += cells;
  }
  return true;
}

} // namespace ravel::llvm_ir
