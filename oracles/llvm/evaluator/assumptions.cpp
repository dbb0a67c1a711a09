// `llvm.assume`, and its operand bundles.

#include "oracles/llvm/evaluator/decoder.h"

#include <llvm/IR/IntrinsicInst.h>

#include <bit>

namespace ravel::llvm_ir {
namespace {

/// A bundle's operands. One that it leaves out is 0.
using Operands = std::array<Cell, 3>;

struct Assumption {
  std::string_view tag;
  bool (*holds)(Machine&, const Operands&);
};

constexpr Assumption assumptions[] = {
    {"nonnull", [](Machine&, const Operands& x) { return x[0].bits != 0; }},
    {"align",
     [](Machine& machine, const Operands& x) {
       return std::has_single_bit(x[1].bits) && x[1].bits <= certain_alignment(machine, x[0]) &&
              (x[0].bits - x[2].bits) % x[1].bits == 0;
     }},
    {"dereferenceable",
     [](Machine& machine, const Operands& x) { return is_dereferenceable(machine, x[0], x[1].bits); }},
    {"dereferenceable_or_null",
     [](Machine& machine, const Operands& x) {
       return x[0].bits == 0 || is_dereferenceable(machine, x[0], x[1].bits);
     }},
    {"separate_storage", [](Machine&, const Operands& x) { return x[0].object != x[1].object; }},
};

const Step* go_on_if(bool holds, Machine& machine, const Step& step) {
  return holds ? step.next() : machine.stop(step, Stop::Reason::Fault, "an assumption is false");
}

const Step* run_condition(Machine& machine, const Step& step, Cell* frame) {
  return go_on_if(frame[step.in[0]].bits != 0, machine, step);
}

/// `immediate` is the row of `assumptions`, and `list` holds the operands' slots.
const Step* run_bundle(Machine& machine, const Step& step, Cell* frame) {
  Operands operands{};
  for (size_t n = 0; n < step.list.size(); ++n)
    operands[n] = frame[step.list[n]];
  return go_on_if(assumptions[step.immediate].holds(machine, operands), machine, step);
}

void decode_bundle(Decoder& decoder, const llvm::OperandBundleUse& bundle) {
  const std::string_view tag = bundle.getTagName();
  if (tag == "noundef")
    for (const llvm::Value* value : bundle.Inputs)
      decoder.require_defined(decoder.slot(value), decoder.shape(value).cells);
  const Assumption* row = std::ranges::find(assumptions, tag, &Assumption::tag);
  if (row == std::end(assumptions))
    return;
  Step step{.run = run_bundle, .immediate = static_cast<uint64_t>(row - assumptions)};
  for (const llvm::Value* value : bundle.Inputs) {
    if (decoder.shape(value).cells != 1 || step.list.size() == Operands().size())
      return decoder.refuse();
    decoder.require_known(decoder.slot(value));
    step.list.push_back(decoder.slot(value));
  }
  decoder.add(std::move(step));
}

} // namespace

bool decode_assumption(Decoder& decoder, const llvm::Instruction& instruction) {
  const auto* assume = llvm::dyn_cast<llvm::AssumeInst>(&instruction);
  if (!assume)
    return false;
  decoder.require_known(decoder.operand(0));
  decoder.add({.run = run_condition, .in = {decoder.operand(0)}});
  for (unsigned n = 0; decoder.machine.rules.original && n < assume->getNumOperandBundles(); ++n)
    decode_bundle(decoder, assume->getOperandBundleAt(n));
  return true;
}

} // namespace ravel::llvm_ir
