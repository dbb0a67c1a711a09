// How FunctionWriter spells the ops that work element by element.

#include "pipeline/llvm/function_writer.h"
#include "pipeline/llvm/types.h"
#include "support/assert.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::llvm_ir {
namespace {

using ir::Op;

enum class Form : uint8_t {
  Plain,
  /// A shift, whose count is masked to the type's width first.
  Shift,
  Intrinsic,
  /// An intrinsic with a flag that asks for a defined result, and not poison, for every operand.
  Total,
  /// The flag of a `with.overflow` intrinsic.
  Overflow,
  /// The high half of a product of operands that are extended by the named cast.
  High,
  Cast,
};

struct Spelling {
  Op op;
  Form form;
  std::string_view name;
};

constexpr Spelling spellings[] = {
    {Op::Add, Form::Plain, "add"},
    {Op::Sub, Form::Plain, "sub"},
    {Op::Mul, Form::Plain, "mul"},
    {Op::And, Form::Plain, "and"},
    {Op::Or, Form::Plain, "or"},
    {Op::Xor, Form::Plain, "xor"},
    {Op::UDiv, Form::Plain, "udiv"},
    {Op::URem, Form::Plain, "urem"},
    {Op::SDiv, Form::Plain, "sdiv"},
    {Op::SRem, Form::Plain, "srem"},
    {Op::FAdd, Form::Plain, "fadd"},
    {Op::FSub, Form::Plain, "fsub"},
    {Op::FMul, Form::Plain, "fmul"},
    {Op::FDiv, Form::Plain, "fdiv"},
    {Op::FNeg, Form::Plain, "fneg"},
    {Op::Eq, Form::Plain, "icmp eq"},
    {Op::Ne, Form::Plain, "icmp ne"},
    {Op::ULt, Form::Plain, "icmp ult"},
    {Op::ULe, Form::Plain, "icmp ule"},
    {Op::SLt, Form::Plain, "icmp slt"},
    {Op::SLe, Form::Plain, "icmp sle"},
    {Op::FEq, Form::Plain, "fcmp oeq"},
    {Op::FNe, Form::Plain, "fcmp une"},
    {Op::FLt, Form::Plain, "fcmp olt"},
    {Op::FLe, Form::Plain, "fcmp ole"},
    {Op::Shl, Form::Shift, "shl"},
    {Op::LShr, Form::Shift, "lshr"},
    {Op::AShr, Form::Shift, "ashr"},
    {Op::UMin, Form::Intrinsic, "umin"},
    {Op::UMax, Form::Intrinsic, "umax"},
    {Op::SMin, Form::Intrinsic, "smin"},
    {Op::SMax, Form::Intrinsic, "smax"},
    {Op::BitReverse, Form::Intrinsic, "bitreverse"},
    {Op::FShl, Form::Intrinsic, "fshl"},
    {Op::FShr, Form::Intrinsic, "fshr"},
    {Op::Fma, Form::Intrinsic, "fma"},
    {Op::FAbs, Form::Intrinsic, "fabs"},
    {Op::PopCount, Form::Intrinsic, "ctpop"},
    {Op::ByteSwap, Form::Intrinsic, "bswap"},
    {Op::UAddSat, Form::Intrinsic, "uadd.sat"},
    {Op::USubSat, Form::Intrinsic, "usub.sat"},
    {Op::SAddSat, Form::Intrinsic, "sadd.sat"},
    {Op::SSubSat, Form::Intrinsic, "ssub.sat"},
    {Op::FSqrt, Form::Intrinsic, "sqrt"},
    {Op::FMin, Form::Intrinsic, "minnum"},
    {Op::FMax, Form::Intrinsic, "maxnum"},
    {Op::FFloor, Form::Intrinsic, "floor"},
    {Op::FCeil, Form::Intrinsic, "ceil"},
    {Op::FTrunc, Form::Intrinsic, "trunc"},
    {Op::FRound, Form::Intrinsic, "roundeven"},
    {Op::Abs, Form::Total, "abs"},
    {Op::Clz, Form::Total, "ctlz"},
    {Op::Ctz, Form::Total, "cttz"},
    {Op::UAddOverflow, Form::Overflow, "uadd"},
    {Op::USubOverflow, Form::Overflow, "usub"},
    {Op::UMulOverflow, Form::Overflow, "umul"},
    {Op::SAddOverflow, Form::Overflow, "sadd"},
    {Op::SSubOverflow, Form::Overflow, "ssub"},
    {Op::SMulOverflow, Form::Overflow, "smul"},
    {Op::UMulHigh, Form::High, "zext"},
    {Op::SMulHigh, Form::High, "sext"},
    {Op::ZExt, Form::Cast, "zext"},
    {Op::SExt, Form::Cast, "sext"},
    {Op::Trunc, Form::Cast, "trunc"},
    {Op::Bitcast, Form::Cast, "bitcast"},
    {Op::SToF, Form::Cast, "sitofp"},
    {Op::UToF, Form::Cast, "uitofp"},
    {Op::FToS, Form::Cast, "fptosi"},
    {Op::FToU, Form::Cast, "fptoui"},
    {Op::FConvert, Form::Cast, "fpext"},
};

const Spelling& spelling_of(Op op) {
  const Spelling* spelling = std::ranges::find(spellings, op, &Spelling::op);
  RAVEL_ASSERT(spelling != std::end(spellings));
  return *spelling;
}

} // namespace

std::string FunctionWriter::high_product(const ir::Instruction& instruction) {
  const ir::Type type = function().type(instruction.results[0]);
  const std::string scalar = fmt::format("i{}", 2 * bit_width(type));
  const std::string wide = is_vector(type) ? fmt::format("<{} x {}>", length(type), scalar) : scalar;
  const auto extend = [&](const std::string& narrow) {
    return value("{} {} to {}", spelling_of(instruction.op).name, narrow, wide);
  };
  const std::string first = extend(typed(instruction.operands[0]));
  const std::string product = value("mul {} {}, {}", wide, first, extend(typed(instruction.operands[1])));
  std::string count = std::to_string(bit_width(type));
  if (is_vector(type))
    count = fmt::format("<{}>", join(std::vector(length(type), scalar + ' ' + count), ", "));
  return value("trunc {} {} to {}", wide, value("lshr {} {}, {}", wide, product, count), type_name(type));
}

std::string FunctionWriter::arithmetic(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  const ir::Type from = function().type(operands[0]);
  const ir::Type to = function().type(instruction.results[0]);
  const bool ieee = subject_.program.ieee_floats;
  auto [op, form, name] = spelling_of(instruction.op);
  // Where every result is exact, the backend may choose whether to fuse.
  if (op == Op::Fma && !ieee)
    name = "fmuladd";
  if (op == Op::FConvert && bit_width(to) < bit_width(from))
    name = "fptrunc";

  // One `with.overflow` intrinsic gives both the flag and the number, as it does for C's overflow builtins.
  if (const auto checked = checked_.find({op, operands}); checked != checked_.end())
    return value("extractvalue {}, 0", checked->second);
  if (form == Form::High)
    return high_product(instruction);
  if (form == Form::Shift)
    return value("{} {}, {}", name, typed(operands[0]), masked(operands[1], bit_width(from)));
  if (form == Form::Plain)
    return operands.size() == 1 ? value("{} {}", name, typed(operands[0]))
                                : value("{} {}, {}", name, typed(operands[0]), operand(operands[1]));

  std::vector<std::string> arguments(operands.size());
  std::ranges::transform(operands, arguments.begin(), [&](ir::ValueId id) { return typed(id); });
  if (ieee && (op == Op::FToS || op == Op::FToU))
    return intrinsic(type_name(to), fmt::format("{}.sat.{}.{}", name, mangle(to), mangle(from)), arguments);
  if (form == Form::Cast)
    return value("{} {} to {}", name, arguments[0], type_name(to));
  if (form == Form::Overflow) {
    const std::string both = result_type(std::array{from, to});
    const std::string pair =
        both + ' ' + intrinsic(both, fmt::format("{}.with.overflow.{}", name, mangle(from)), arguments);
    checked_[{*ir::find_op(name.substr(1)), operands}] = pair;
    return value("extractvalue {}, 1", pair);
  }
  if (form == Form::Total)
    arguments.emplace_back("i1 false");
  return intrinsic(type_name(to), fmt::format("{}.{}", name, mangle(to)), arguments);
}

} // namespace ravel::llvm_ir
