#include "pipeline/expand.h"

#include "ir/term.h"

#include <algorithm>
#include <bit>

namespace ravel::pipeline {
namespace {

using ir::Op;
using ir::Term;
using ir::Type;
using In = std::span<const Term>;

Term is_negative(Term x) { return x.with(Op::SLt, 0); }

/// The limit at which a signed sum or difference saturates, given the wrapped result, which has the opposite sign.
Term signed_limit(Term wrapped) { return wrapped.with(Op::AShr, wrapped.width() - 1) ^ sign_bit(wrapped.type()); }

template <Op Wrapping, Op Overflows>
Term saturate(In x) {
  const Term wrapped = x[0].with(Wrapping, {x[1]});
  const Term limit = Overflows == Op::UAddOverflow   ? wrapped.constant(~uint64_t{0})
                     : Overflows == Op::USubOverflow ? wrapped.constant(0)
                                                     : signed_limit(wrapped);
  return x[0].with(Overflows, {x[1]}).select(limit, wrapped);
}

template <Op Wrapping>
Term signed_overflow(In x) {
  const Term changed = x[0].with(Wrapping, {x[1]}) ^ x[0];
  const Term differ = x[0] ^ x[1];
  return is_negative(changed & (Wrapping == Op::Add ? ~differ : differ));
}

Term signed_product_overflow(In x) {
  const Term signs = (x[0] * x[1]).with(Op::AShr, x[0].width() - 1);
  return x[0].with(Op::SMulHigh, {x[1]}).with(Op::Ne, {signs});
}

template <Op Extension>
Term narrow_high_product(In x) {
  const Term first = x[0].resized(Type::I32, Extension);
  return ((first * x[1].resized(Type::I32, Extension)) >> x[0].width()).resized(element(x[0].type()));
}

// The next four formulas are for every width but 32, and are written in terms of 32-bit ops.

Term unsigned_high_product(In x) {
  if (x[0].width() < 32)
    return narrow_high_product<Op::ZExt>(x);
  constexpr uint64_t low = 0xffffffff;
  const std::array a{x[0] & low, x[0] >> 32};
  const std::array b{x[1] & low, x[1] >> 32};
  const Term lowest = (a[0] * b[0]) >> 32;
  const Term first = (a[1] * b[0]) + lowest;
  const Term carried = first & low;
  const Term second = ((a[0] * b[1]) + carried) >> 32;
  const Term highest = (a[1] * b[1]) + second;
  return highest + (first >> 32);
}

/// Read as unsigned, a negative factor adds the other factor to the high half of the product, so that is subtracted.
Term signed_high_product(In x) {
  if (x[0].width() < 32)
    return narrow_high_product<Op::SExt>(x);
  const Term first = x[0].with(Op::AShr, 63) & x[1];
  const Term excess = first + (x[1].with(Op::AShr, 63) & x[0]);
  return x[0].with(Op::UMulHigh, {x[1]}) - excess;
}

Term count_ones(In x) {
  const Term low = x[0].resized(Type::I32).with(Op::PopCount);
  return (x[0].width() < 32 ? low : low + (x[0] >> 32).resized(Type::I32).with(Op::PopCount))
      .resized(element(x[0].type()));
}

Term leading_zeros(In x) {
  const Term low = x[0].resized(Type::I32).with(Op::Clz) + (uint64_t{x[0].width()} - 32);
  if (x[0].width() < 32)
    return low.resized(element(x[0].type()));
  const Term high = (x[0] >> 32).resized(Type::I32);
  const Term within_high = high.with(Op::Clz);
  return high.with(Op::Eq, 0).select(low, within_high).resized(Type::I64);
}

Term reverse_bits(In x) {
  if (x[0].width() == 32) {
    Term swapped = x[0];
    for (const auto& [shift, mask] :
         {std::pair<uint32_t, uint64_t>(1, 0x5555'5555), {2, 0x3333'3333}, {4, 0x0f0f'0f0f}}) {
      const Term down = (swapped >> shift) & mask;
      swapped.id = (down | ((swapped & mask) << shift)).id;
    }
    return swapped.with(Op::ByteSwap);
  }
  const Term low = x[0].resized(Type::I32).with(Op::BitReverse);
  if (x[0].width() < 32)
    return (low >> (32 - x[0].width())).resized(element(x[0].type()));
  const Term top = low.resized(Type::I64) << 32;
  return top | (x[0] >> 32).resized(Type::I32).with(Op::BitReverse).resized(Type::I64);
}

Term absolute(In x) {
  const Term negative = is_negative(x[0]);
  return negative.select(x[0].constant(0) - x[0], x[0]);
}

Term trailing_zeros(In x) {
  const Term below = x[0] - 1;
  return (~x[0] & below).with(Op::PopCount);
}

Term swap_bytes(In x) {
  const uint32_t top = x[0].width() - 8;
  Term swapped = x[0] << top;
  for (uint32_t shift = 8; shift <= top; shift += 8)
    swapped.id = (swapped | (((x[0] >> shift) & 0xff) << (top - shift))).id;
  return swapped;
}

/// A funnel shift. Shift counts are taken modulo the width, so a shift by `~count` is one by `width - 1 - count`.
template <Op Toward, Op Away>
Term funnel(In x) {
  const size_t main = Toward == Op::Shl ? 0 : 1;
  const Term rest = ~x[2];
  const Term carried = x[1 - main].with(Away, 1).with(Away, {rest});
  return x[main].with(Toward, {x[2]}) | carried;
}

Term low_ones(Term count) { return (count.constant(1) << count) - 1; }

Term unsigned_field(In x) {
  const Term mask = low_ones(x[2]);
  return (x[0] >> x[1]) & mask;
}

Term signed_field(In x) {
  const Term mask = low_ones(x[2]);
  const Term sign = mask ^ (mask >> 1);
  return ((x[0].with(Op::AShr, {x[1]}) & mask) ^ sign) - sign;
}

Term set_field(In x) {
  const Term mask = low_ones(x[3]) << x[2];
  const Term kept = x[0] & ~mask;
  return kept | ((x[1] << x[2]) & mask);
}

struct Formula {
  Op op;
  Term (*write)(In);
};

constexpr Formula formulas[] = {
    {Op::SRem, [](In x) { return x[0] - (x[0].with(Op::SDiv, {x[1]}) * x[1]); }},
    {Op::Abs, absolute},
    {Op::UMulHigh, unsigned_high_product},
    {Op::SMulHigh, signed_high_product},
    {Op::UAddOverflow, [](In x) { return (x[0] + x[1]).with(Op::ULt, {x[0]}); }},
    {Op::USubOverflow, [](In x) { return x[0].with(Op::ULt, {x[1]}); }},
    {Op::UAddSat, saturate<Op::Add, Op::UAddOverflow>},
    {Op::USubSat, saturate<Op::Sub, Op::USubOverflow>},
    {Op::SAddSat, saturate<Op::Add, Op::SAddOverflow>},
    {Op::SSubSat, saturate<Op::Sub, Op::SSubOverflow>},
    {Op::UMulOverflow, [](In x) { return x[0].with(Op::UMulHigh, {x[1]}).with(Op::Ne, 0); }},
    {Op::SAddOverflow, signed_overflow<Op::Add>},
    {Op::SSubOverflow, signed_overflow<Op::Sub>},
    {Op::SMulOverflow, signed_product_overflow},
    {Op::PopCount, count_ones},
    {Op::Clz, leading_zeros},
    {Op::Ctz, trailing_zeros},
    {Op::BitReverse, reverse_bits},
    {Op::ByteSwap, swap_bytes},
    {Op::FShl, funnel<Op::Shl, Op::LShr>},
    {Op::FShr, funnel<Op::LShr, Op::Shl>},
    {Op::UField, unsigned_field},
    {Op::SField, signed_field},
    {Op::SetField, set_field},
};

bool divides(Op op) { return info(op).features.contains(ir::Feature::Division); }
bool indexes(Op op) { return op == Op::ExtractAt || op == Op::InsertAt; }

const Formula* formula_for(const ir::Function& function, const ir::Instruction& instruction, const Lacks& lacks) {
  const auto* formula = std::ranges::find(formulas, instruction.op, &Formula::op);
  return formula != std::end(formulas) && lacks(instruction.op, function.type(instruction.operands[0])) ? formula
                                                                                                        : nullptr;
}

class Expansion {
public:
  Expansion(ir::Function& function, const Lacks& lacks)
      : function_(function), lacks_(lacks), constants_(function.value_types.size()) {
    for (const ir::Block& block : function.blocks)
      for (const ir::Instruction& instruction : block.instructions)
        if (instruction.op == Op::Const)
          constants_[instruction.results[0]] = instruction.immediate;
  }

  void run(ir::BlockId block) {
    block_ = block;
    for (ir::Instruction& instruction : std::exchange(code(), {})) {
      make_safe(instruction);
      add(std::move(instruction));
    }
  }

private:
  std::vector<ir::Instruction>& code() { return function_.blocks[block_].instructions; }
  Term term(ir::ValueId value) { return {function_, block_, value}; }

  void make_safe(ir::Instruction& instruction) {
    std::vector<ir::ValueId>& operands = instruction.operands;
    if (divides(instruction.op)) {
      operands[1] =
          safe_divisor(term(operands[0]), term(operands[1]), instruction.op == Op::SDiv || instruction.op == Op::SRem);
    } else if (has_field(instruction.op)) {
      clamp_field(operands[operands.size() - 2], operands.back());
    } else if (indexes(instruction.op)) {
      const uint32_t count = length(function_.type(operands[0]));
      const Term position = term(operands.back());
      operands.back() = (std::has_single_bit(count) ? position & (count - 1) : position.with(Op::URem, count)).id;
    }
  }

  ir::ValueId safe_divisor(Term dividend, Term divisor, bool is_signed) {
    const uint64_t ones = bit_mask(divisor.type());
    if (const uint64_t known = constants_[divisor.id].value_or(0); known != 0 && (known != ones || !is_signed))
      return divisor.id;
    Term unsafe = divisor.with(Op::Eq, 0);
    if (is_signed) {
      const Term least = dividend.with(Op::Eq, sign_bit(dividend.type()));
      unsafe.id = (unsafe | (least & divisor.with(Op::Eq, ones))).id;
    }
    return unsafe.select(divisor.constant(1), divisor).id;
  }

  void clamp_field(ir::ValueId& offset, ir::ValueId& count) {
    const uint64_t width = term(offset).width();
    if (constants_[offset].value_or(width) < width && constants_[count].value_or(width) < width &&
        *constants_[offset] + *constants_[count] <= width)
      return;
    const Term start = term(offset) & (width - 1);
    const Term room = start.constant(width) - start;
    offset = start.id;
    count = (term(count) & (width - 1)).with(Op::UMin, {room}).id;
  }

  /// Appends an instruction, or its formula if the target lacks it. A formula may itself use ops that the target lacks.
  void add(ir::Instruction instruction) {
    const Formula* formula = formula_for(function_, instruction, lacks_);
    if (formula == nullptr)
      return code().push_back(std::move(instruction));
    std::vector<Term> operands;
    operands.reserve(instruction.operands.size());
    for (const ir::ValueId operand : instruction.operands)
      operands.push_back(term(operand));
    std::vector<ir::Instruction> before = std::exchange(code(), {});
    formula->write(operands);
    // A formula's last instruction gives its result.
    code().back().results = instruction.results;
    for (ir::Instruction& part : std::exchange(code(), std::move(before)))
      add(std::move(part));
  }

  ir::Function& function_;
  const Lacks& lacks_;
  IndexVector<ir::ValueId, std::optional<uint64_t>> constants_;
  ir::BlockId block_{};
};

} // namespace

std::optional<ir::Function> expand(const ir::Function& function, const Lacks& lacks) {
  const auto changes = [&](const ir::Instruction& instruction) {
    const Op op = instruction.op;
    return divides(op) || has_field(op) || indexes(op) || formula_for(function, instruction, lacks) != nullptr;
  };
  if (std::ranges::none_of(function.blocks,
                           [&](const ir::Block& block) { return std::ranges::any_of(block.instructions, changes); }))
    return std::nullopt;
  ir::Function expanded = function;
  Expansion expansion(expanded, lacks);
  for (const ir::BlockId block : expanded.blocks.ids())
    expansion.run(block);
  return expanded;
}

std::optional<ir::Function> expand(const ir::Function& function, const Lacks& lacks, const ir::Case& subject,
                                   const WaveTarget& target) {
  std::optional<ir::Function> waves = expand_waves(function, subject, target);
  std::optional<ir::Function> both = expand(waves ? *waves : function, lacks);
  return both ? std::move(both) : std::move(waves);
}

} // namespace ravel::pipeline
