// Instructions that compute each scalar of their result from the same scalar of their operands.

#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/scalars.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/IR/Operator.h>

namespace ravel::llvm_ir {
namespace {

using llvm::CmpInst;
using llvm::Instruction;

/// The common case, several times as fast as `run_scalar`: at most 64 bits, and no flags.
template <auto Compute>
const Step* run_plain(Machine&, const Step& step, Cell* frame) {
  const Cell a = frame[step.in[0]];
  const Cell b = frame[step.in[1]];
  frame[step.result] = {Compute(a.bits, b.bits) & step.immediate, derived(a.taint, b.taint)};
  return step.next();
}

template <auto Compare>
const Step* run_signed(Machine&, const Step& step, Cell* frame) {
  const Cell a = frame[step.in[0]];
  const Cell b = frame[step.in[1]];
  frame[step.result] = {Compare(llvm::SignExtend64(a.bits, step.width), llvm::SignExtend64(b.bits, step.width)),
                        derived(a.taint, b.taint)};
  return step.next();
}

struct PlainOp {
  unsigned opcode;
  decltype(Step::run) run;
  CmpInst::Predicate predicate = CmpInst::BAD_ICMP_PREDICATE;
};

constexpr auto first = [](uint64_t a, uint64_t) { return a; };
constexpr PlainOp plain_ops[] = {
    {Instruction::Add, run_plain<std::plus{}>},
    {Instruction::Sub, run_plain<std::minus{}>},
    {Instruction::Mul, run_plain<std::multiplies{}>},
    {Instruction::And, run_plain<std::bit_and{}>},
    {Instruction::Or, run_plain<std::bit_or{}>},
    {Instruction::Xor, run_plain<std::bit_xor{}>},
    {Instruction::ZExt, run_plain<first>},
    {Instruction::Trunc, run_plain<first>},
    {Instruction::ICmp, run_plain<std::equal_to{}>, CmpInst::ICMP_EQ},
    {Instruction::ICmp, run_plain<std::not_equal_to{}>, CmpInst::ICMP_NE},
    {Instruction::ICmp, run_plain<std::less{}>, CmpInst::ICMP_ULT},
    {Instruction::ICmp, run_plain<std::less_equal{}>, CmpInst::ICMP_ULE},
    {Instruction::ICmp, run_signed<std::less{}>, CmpInst::ICMP_SLT},
    {Instruction::ICmp, run_signed<std::less_equal{}>, CmpInst::ICMP_SLE},
};

decltype(Step::run) plain_runner(const Instruction& instruction) {
  const auto* comparison = llvm::dyn_cast<CmpInst>(&instruction);
  for (const PlainOp& row : plain_ops)
    if (row.opcode == instruction.getOpcode() && (!comparison || comparison->getPredicate() == row.predicate))
      return instruction.hasPoisonGeneratingFlags() ? nullptr : row.run;
  return nullptr;
}

/// This step follows a comparison of pointers. The IR leaves open where objects lie, and whether a pointer outside one
/// object equals a pointer into another.
const Step* run_pointer_order(Machine& machine, const Step& step, Cell* frame) {
  const Cell a = frame[step.in[0]];
  const Cell b = frame[step.in[1]];
  // In a narrow address space, such as AMDGPU's private one, an object may lie at null.
  const unsigned space = step.source->getOperand(0)->getType()->getPointerAddressSpace();
  const size_t null_size = machine.layout.getPointerSize(space) < machine.layout.getPointerSize(0) ? 0 : 1;
  const bool with_null = a.bits == 0 || b.bits == 0;
  const auto inside = [&](Cell pointer) {
    const Object& object = machine.memory[pointer.object];
    // Objects whose lifetimes do not overlap may share an address, and so may globals whose address is said not to
    // matter.
    const bool own_address =
        object.life == Life::Alive &&
        !(object.global && object.global->hasAtLeastLocalUnnamedAddr() && (object.constant || object.bytes.empty()));
    return (own_address || with_null) && pointer.bits - object.base < std::max(object.bytes.size(), null_size);
  };
  if (a.object != b.object && !(llvm::cast<CmpInst>(step.source)->isEquality() && inside(a) && inside(b)))
    frame[step.result].taint = std::max(frame[step.result].taint, make_taint(Level::Open, step.place));
  return step.next();
}

/// `immediate` is the number of cells.
const Step* run_select(Machine& machine, const Step& step, Cell* frame) {
  const Cell condition = frame[step.in[0]];
  for (uint32_t n = 0; n < step.immediate; ++n) {
    Cell cell = frame[step.in[condition.bits != 0 ? 1 : 2] + n];
    cell.taint = std::max(cell.taint, derived(condition.taint));
    // Another execution may take the other operand.
    if (machine.rules.reference && condition.taint != Taint::None && level(cell.taint) != Level::Poison) {
      const Taint worst = derived(cell.taint, frame[step.in[condition.bits != 0 ? 2 : 1] + n].taint);
      cell.taint = level(worst) == Level::Frozen ? worst : make_taint(Level::Open, birthplace(worst));
    }
    frame[step.result + n] = cell;
  }
  return step.next();
}

const Step* run_freeze(Machine& machine, const Step& step, Cell* frame) {
  const Cell* source = frame + step.in[0];
  const Taint frozen = source->taint == Taint::None ? Taint::None : make_taint(Level::Frozen, step.place);
  if (level(source->taint) >= Level::Undef)
    write_integer(frame + step.result, llvm::APInt(64, machine.choose()).sextOrTrunc(step.width));
  else
    std::copy_n(source, cells_for(step.width), frame + step.result);
  for (Cell& cell : std::span(frame + step.result, cells_for(step.width)))
    cell.taint = frozen;
  return step.next();
}

/// What `nnan`, `ninf` and `nsz` do to a value that is only passed on. The second operand is its format.
constexpr ScalarOp float_flags{
    0, [](Scalars& x) {
      const llvm::APFloat value(
          llvm::APFloat::EnumToSemantics(static_cast<llvm::APFloat::Semantics>(x.b.getZExtValue())), x.a);
      x.open_if(x.source.hasNoSignedZeros() && value.isZero());
      x.poison_if((x.source.hasNoNaNs() && value.isNaN()) || (x.source.hasNoInfs() && value.isInfinity()));
      return x.a;
    }};

void decode_select(Decoder& decoder, const Instruction& select) {
  const bool each = select.getOperand(0)->getType()->isVectorTy();
  const Slot in[] = {decoder.operand(0), decoder.operand(1), decoder.operand(2)};
  for (uint32_t n = 0; const Leaf& leaf : decoder.shape(&select).leaves) {
    const Slot result = decoder.result() + leaf.cell;
    decoder.add({.run = run_select,
                 .result = result,
                 .in = {in[0] + (each ? n++ : 0), in[1] + leaf.cell, in[2] + leaf.cell},
                 .immediate = cells_for(leaf.width)});
  }
  apply_float_flags(decoder, select);
}

/// Whether every value of the operands gives a result that is not poison.
bool is_total(const Instruction& instruction) {
  constexpr unsigned opcodes[] = {Instruction::Add,  Instruction::Sub, Instruction::Mul,  Instruction::And,
                                  Instruction::Or,   Instruction::Xor, Instruction::ICmp, Instruction::Trunc,
                                  Instruction::ZExt, Instruction::SExt};
  return llvm::is_contained(opcodes, instruction.getOpcode()) && !instruction.hasPoisonGeneratingFlags();
}

/// This step precedes a signed division. A division by -1 overflows on the least value, so its dividend must be known.
const Step* run_dividend(Machine& machine, const Step& step, Cell* frame) {
  const bool at_risk = read_integer(frame + step.in[1], step.width).isAllOnes();
  return !at_risk || machine.may_steer(step, frame[step.in[0]].taint, "a division by -1") ? step.next() : nullptr;
}

/// Applies `op` for each of `results`. An operand that is not a vector is used for every element.
void decode_elements(Decoder& decoder, const Instruction& instruction, const ScalarOp& op,
                     std::span<const Leaf> results) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const unsigned count = call ? call->arg_size() : instruction.getNumOperands();
  const auto plain = plain_runner(instruction);
  for (size_t element = 0; element < results.size(); ++element) {
    Step step{.run = run_scalar,
              .result = decoder.result() + results[element].cell,
              .result_width = results[element].width,
              .op = &op};
    std::array<uint64_t, 3> widths{};
    for (unsigned n = 0; n < count; ++n) {
      const auto& leaves = decoder.shape(instruction.getOperand(n)).leaves;
      const Leaf& leaf = leaves[std::min(element, leaves.size() - 1)];
      step.in[n] = decoder.operand(n) + leaf.cell;
      widths[n] = leaf.width;
    }
    step.width = static_cast<uint32_t>(widths[0]);
    if (plain && step.width <= 64 && step.result_width <= 64) {
      step.run = plain;
      step.in[1] = step.in[count - 1];
      step.immediate = low_mask(step.result_width);
    } else {
      step.list.assign(widths.begin(), widths.begin() + count);
    }
    if (instruction.isIntDivRem())
      decoder.require_known(step.in[1]);
    if (decoder.machine.rules.reference &&
        llvm::is_contained({Instruction::SDiv, Instruction::SRem}, instruction.getOpcode()))
      decoder.add({.run = run_dividend, .in = step.in, .width = step.width});
    const Step order{run_pointer_order, step.result, step.in};
    decoder.add(std::move(step));
    if (instruction.getOperand(0)->getType()->isPtrOrPtrVectorTy())
      decoder.add(order);
  }
}

void decode_reduction(Decoder& decoder, const Instruction& call, const ScalarOp& op) {
  const auto& leaves = decoder.shape(call.getOperand(0)).leaves;
  const Slot vector = decoder.operand(0);
  const Slot result = decoder.result();
  const uint32_t width = leaves[0].width;
  decoder.move(result, vector, cells_for(width));
  for (const Leaf& leaf : std::span(leaves).subspan(1))
    decoder.add({run_scalar, result, {result, vector + leaf.cell}, width, width, 0, {width, width}, &op});
}

} // namespace

const Step* run_scalar(Machine& machine, const Step& step, Cell* frame) {
  Scalars scalars{*step.source, step.result_width};
  const std::array operands{&scalars.a, &scalars.b, &scalars.c};
  Taint taint = Taint::None;
  for (size_t n = 0; n < step.list.size(); ++n) {
    *operands[n] = read_integer(frame + step.in[n], static_cast<uint32_t>(step.list[n]));
    taint = derived(taint, frame[step.in[n]].taint);
  }
  if (level(taint) == Level::Frozen && !is_total(*step.source))
    taint = risked(taint);
  const llvm::APInt result = step.op->compute(scalars);
  if (scalars.undefined)
    return machine.stop(step, Stop::Reason::Fault, "a division is by zero, or overflows");
  write_integer(frame + step.result, result,
                level(taint) >= scalars.level ? taint : make_taint(scalars.level, step.place));
  return step.next();
}

void apply_float_flags(Decoder& decoder, const Instruction& instruction) {
  if (!llvm::isa<llvm::FPMathOperator>(instruction) || !instruction.getFastMathFlags().any())
    return;
  for (const Leaf& leaf : decoder.shape(&instruction).leaves) {
    const Slot cell = decoder.result() + leaf.cell;
    const Cell format{llvm::APFloat::SemanticsToEnum(leaf.type->getFltSemantics())};
    decoder.add({run_scalar,
                 cell,
                 {cell, decoder.add_cells({&format, 1})},
                 leaf.width,
                 leaf.width,
                 0,
                 {leaf.width, 64},
                 &float_flags});
  }
}

bool decode_arithmetic(Decoder& decoder, const Instruction& instruction) {
  std::span<const Leaf> results = decoder.shape(&instruction).leaves;
  if (llvm::isa<llvm::SelectInst>(instruction)) {
    decode_select(decoder, instruction);
    return true;
  }
  if (llvm::isa<llvm::FreezeInst>(instruction)) {
    for (const Leaf& leaf : results)
      decoder.add({run_freeze, decoder.result() + leaf.cell, {decoder.operand(0) + leaf.cell}, leaf.width});
    return true;
  }

  const unsigned intrinsic = intrinsic_id(instruction);
  const unsigned id = intrinsic != 0 ? intrinsic : instruction.getOpcode();
  if (const ScalarOp* reduction = intrinsic != 0 ? find_op(reductions(), id) : nullptr) {
    decode_reduction(decoder, instruction, *reduction);
    return true;
  }
  const ScalarOp* op = find_op(intrinsic != 0 ? integer_intrinsics() : integer_instructions(), id);
  if (!op)
    op = find_op(intrinsic != 0 ? float_intrinsics() : float_instructions(), id);
  if (!op)
    return false;
  if (const ScalarOp* overflow = intrinsic != 0 ? find_op(overflow_bits(), id) : nullptr) {
    decode_elements(decoder, instruction, *overflow, results.last(results.size() / 2));
    results = results.first(results.size() / 2);
  }
  decode_elements(decoder, instruction, *op, results);
  return true;
}

} // namespace ravel::llvm_ir
