// Ballots and reductions. The IR does not say what one lane's poison does to the others, so it makes the result open.

#include "oracles/llvm/evaluator/values.h"
#include "oracles/llvm/evaluator/wave_rows.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/IR/Instructions.h>

namespace ravel::llvm_ir {
namespace {

void give_all(const Meeting& meeting, uint64_t bits, Taint taint) {
  for (const uint32_t lane : meeting.active) {
    meeting.result(lane)[0] = {bits & low_mask(meeting.step.width)};
    depend_on(meeting, lane, taint);
  }
}

/// Gives every lane the mask of the lanes for which `holds` is true. Returns false if the mask is too narrow for the
/// wave.
bool give_mask(const Meeting& meeting, Taint taint, auto&& holds) {
  uint64_t mask = 0;
  for (const uint32_t lane : meeting.active)
    mask |= uint64_t{holds(lane)} << lane;
  give_all(meeting, mask, taint);
  return meeting.step.width >= meeting.wave_size();
}

bool ballot(const Meeting& meeting) {
  return give_mask(meeting, worst_taint(meeting, 0),
                   [&](uint32_t lane) { return meeting.operand(lane, 0)->bits != 0; });
}

bool inverse_ballot(const Meeting& meeting) {
  const bool uniform = is_uniform(meeting, 0);
  const Taint taint = worst_taint(meeting, 0);
  for (const uint32_t lane : meeting.active) {
    meeting.result(lane)[0] = {(meeting.operand(lane, 0)->bits >> lane) & 1};
    depend_on(meeting, lane, taint);
    if (!uniform)
      leave_open(meeting, lane);
  }
  return meeting.step.source->getOperand(0)->getType()->getIntegerBitWidth() >= meeting.wave_size();
}

bool compare(const Meeting& meeting) {
  const llvm::Type* type = meeting.step.source->getOperand(0)->getType();
  const uint32_t width = type->getScalarSizeInBits();
  const uint64_t code = meeting.immediate(2);
  if (code > llvm::CmpInst::LAST_ICMP_PREDICATE || type->isVectorTy() || width > 64)
    return false;
  const auto predicate = static_cast<llvm::CmpInst::Predicate>(code);
  if (type->isIntegerTy() ? !llvm::CmpInst::isIntPredicate(predicate) : !llvm::CmpInst::isFPPredicate(predicate))
    return false;

  const auto integer = [&](uint32_t lane, size_t n) { return read_integer(meeting.operand(lane, n), width); };
  const auto real = [&](uint32_t lane, size_t n) { return llvm::APFloat(type->getFltSemantics(), integer(lane, n)); };
  Taint taint = std::max(worst_taint(meeting, 0), worst_taint(meeting, 1));
  for (const uint32_t lane : meeting.active)
    if (!type->isIntegerTy() && (real(lane, 0).isDenormal() || real(lane, 1).isDenormal()))
      taint = make_taint(Level::Open, meeting.step.place);
  return give_mask(meeting, taint, [&](uint32_t lane) {
    return type->isIntegerTy() ? llvm::ICmpInst::compare(integer(lane, 0), integer(lane, 1), predicate)
                               : llvm::FCmpInst::compare(real(lane, 0), real(lane, 1), predicate);
  });
}

/// `Number` is `int64_t` if the values are signed.
template <class Number, auto Combine>
bool reduce(const Meeting& meeting) {
  const auto value = [&](uint32_t lane) {
    const uint64_t bits = meeting.operand(lane, 0)->bits;
    return static_cast<Number>(std::is_signed_v<Number> ? llvm::SignExtend64(bits, meeting.step.width) : bits);
  };
  Number total = value(meeting.first());
  for (const uint32_t lane : meeting.active)
    if (lane != meeting.first())
      total = Combine(total, value(lane));
  give_all(meeting, total, worst_taint(meeting, 0));
  return meeting.step.source->getType()->isIntegerTy();
}

constexpr auto least = [](auto a, auto b) { return std::min(a, b); };
constexpr auto greatest = [](auto a, auto b) { return std::max(a, b); };

} // namespace

std::span<const WaveOp> wave_summaries() {
  static constexpr WaveOp rows[] = {
      {"ballot", ballot},
      {"inverse.ballot", inverse_ballot},
      {"icmp", compare},
      {"fcmp", compare},
      {"wave.reduce.add", reduce<uint64_t, std::plus{}>},
      {"wave.reduce.and", reduce<uint64_t, std::bit_and{}>},
      {"wave.reduce.or", reduce<uint64_t, std::bit_or{}>},
      {"wave.reduce.xor", reduce<uint64_t, std::bit_xor{}>},
      {"wave.reduce.umin", reduce<uint64_t, least>},
      {"wave.reduce.umax", reduce<uint64_t, greatest>},
      {"wave.reduce.min", reduce<int64_t, least>},
      {"wave.reduce.max", reduce<int64_t, greatest>},
  };
  return rows;
}

} // namespace ravel::llvm_ir
