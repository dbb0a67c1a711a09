#include "oracles/spirv/evaluator/values.h"

#include "oracles/spirv/evaluator/closeness.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;

void copy(std::span<const Cell> from, std::span<Cell> to) {
  std::copy_n(from.begin(), std::min(from.size(), to.size()), to.begin());
}

} // namespace

Scalar combine(Combination combination, uint32_t width, Scalar a, Scalar b) {
  static const Arithmetic* const rows[] = {
      find_arithmetic(Op::OpIAdd),          find_arithmetic(Op::OpIMul),          find_arithmetic(Op::OpBitwiseAnd),
      find_arithmetic(Op::OpBitwiseOr),     find_arithmetic(Op::OpBitwiseXor),    find_glsl_arithmetic(GLSLstd450SMin),
      find_glsl_arithmetic(GLSLstd450UMin), find_glsl_arithmetic(GLSLstd450SMax), find_glsl_arithmetic(GLSLstd450UMax)};
  const Arithmetic& arithmetic = *rows[std::to_underlying(combination)];
  const auto settles = [&](Scalar x) {
    return arithmetic.absorbs != Arithmetic::Absorbs::Nothing && x.marks == Marks::None &&
           x.bits == (arithmetic.absorbs == Arithmetic::Absorbs::Ones ? ones(width) : 0);
  };
  return {arithmetic.compute({{a.bits, b.bits}, width}).value_or(0) & ones(width),
          settles(a) || settles(b) ? Marks::None : from_bits(a.marks | b.marks)};
}

bool Values::compute(const Instruction& instruction) {
  const auto operands = instruction.operands;
  const Slot& result = layout_.slot(instruction.result);
  if (const Arithmetic* arithmetic = find_arithmetic(instruction.opcode)) {
    apply(*arithmetic, result, operands);
    return true;
  }
  switch (instruction.opcode) {
  case Op::OpCopyObject:
  case Op::OpCopyLogical:
    copy(cells(operands[0]), cells(result));
    break;
  case Op::OpBitcast:
    if (result.type->width == 0 || layout_.slot(operands[0]).type->width == 0)
      return false;
    bitcast(result, operands[0]);
    break;
  case Op::OpSelect:
    select(result, operands);
    break;
  case Op::OpAll:
  case Op::OpAny:
    fold_booleans(result, operands[0], instruction.opcode == Op::OpAny ? 1 : 0);
    break;
  case Op::OpCompositeConstruct:
  case Op::OpConstantComposite:
  case Op::OpSpecConstantComposite:
    for (std::span<Cell> rest = cells(result); const Id operand : operands) {
      copy(cells(operand), rest);
      rest = rest.subspan(std::min(cells(operand).size(), rest.size()));
    }
    break;
  case Op::OpCompositeExtract:
    copy(cells(layout_.slot(operands[0]).part(operands.subspan(1))), cells(result));
    break;
  case Op::OpCompositeInsert:
    copy(cells(operands[1]), cells(result));
    copy(cells(operands[0]), cells(result.part(operands.subspan(2))));
    break;
  case Op::OpVectorExtractDynamic:
  case Op::OpVectorInsertDynamic:
    index_vector(result, operands);
    break;
  case Op::OpVectorShuffle:
    shuffle(result, operands);
    break;
  default:
    const auto* const halves = find_extended_arithmetic(instruction.opcode);
    if (halves == nullptr)
      return compute_floats(instruction);
    apply(halves->low, result.part(0), operands);
    apply(halves->high, result.part(1), operands);
  }
  return true;
}

bool Values::compute_extended(uint32_t instruction, const Slot& result, std::span<const Id> operands) {
  if (const Arithmetic* arithmetic = find_glsl_arithmetic(instruction))
    apply(*arithmetic, result, operands);
  else if (instruction == GLSLstd450PackDouble2x32 || instruction == GLSLstd450UnpackDouble2x32)
    bitcast(result, operands[0]);
  else
    return compute_extended_floats(instruction, result, operands);
  return true;
}

void Values::apply(const Arithmetic& arithmetic, const Slot& result, std::span<const Id> operands) {
  Scalars scalars{.width = layout_.slot(operands[0]).type->width};
  const uint64_t absorbing = arithmetic.absorbs == Arithmetic::Absorbs::Ones ? ones(scalars.width) : 0;
  for (uint32_t component = 0; component < result.type->count; ++component) {
    Marks marks = Marks::None;
    for (size_t n = 0; n < operands.size(); ++n) {
      const Scalar operand = read(operands[n], component);
      scalars.bits.at(n) = operand.bits;
      marks |= operand.marks;
    }
    if (marks != Marks::None) {
      const bool settled =
          arithmetic.absorbs != Arithmetic::Absorbs::Nothing && std::ranges::any_of(operands, [&](Id id) {
            const Scalar operand = read(id, component);
            return operand.marks == Marks::None && operand.bits == absorbing;
          });
      marks = settled ? Marks::None : from_bits(marks);
    }
    const std::optional<uint64_t> bits = arithmetic.compute(scalars);
    write(result, component, {bits.value_or(junk_), bits ? marks : marks | Marks::Undefined});
  }
}

/// Components with lower numbers hold the lower bits.
void Values::bitcast(const Slot& result, Id operand) {
  const Type& from = *layout_.slot(operand).type;
  const uint32_t width = result.type->width;
  const uint32_t piece = std::min(from.width, width);
  for (uint32_t n = 0; n < result.type->count; ++n) {
    Scalar made;
    for (uint32_t filled = 0; filled < width; filled += piece) {
      const uint32_t position = (n * width) + filled;
      const Scalar source = read(operand, position / from.width);
      made.bits |= ((source.bits >> (position % from.width)) & ones(piece)) << filled;
      made.marks |= from.is_float ? source.marks | marks_of_copy(from.width, source.bits) : source.marks;
    }
    write(result, n, {made.bits, from.width == width ? made.marks : from_bits(made.marks)});
    if (from.width == width)
      keep_error(result, n, operand);
  }
}

void Values::keep_error(const Slot& result, uint32_t component, Id operand) {
  const Cell* from = cell(layout_.slot(operand), component);
  for (Cell& to : std::span(cell(result, component), result.type->width > 32 ? 2 : 1)) {
    const Marks marks = to.marks;
    to = *from++;
    to.marks = marks;
  }
}

void Values::select(const Slot& result, std::span<const Id> operands) {
  const auto chosen = cells(result);
  const auto if_true = cells(operands[1]);
  const auto if_false = cells(operands[2]);
  const size_t cells_per_condition = chosen.size() / layout_.slot(operands[0]).type->count;
  for (size_t n = 0; n < chosen.size(); ++n) {
    const Scalar condition = read(operands[0], static_cast<uint32_t>(n / cells_per_condition));
    chosen[n] = condition.bits != 0 ? if_true[n] : if_false[n];
    const Marks of_either = if_true[n].marks | if_false[n].marks;
    if (condition.marks != Marks::None && (of_either != Marks::None || if_true[n].bits != if_false[n].bits))
      chosen[n] = either(chosen[n], condition.bits != 0 ? if_false[n] : if_true[n], condition.marks);
  }
}

/// One unmarked component that is true settles `OpAny`, and one that is false settles `OpAll`.
void Values::fold_booleans(const Slot& result, Id operand, uint64_t settling) {
  Scalar folded{settling ^ 1};
  for (uint32_t n = 0; n < layout_.slot(operand).type->count; ++n) {
    const Scalar component = read(operand, n);
    if (component.bits == settling && component.marks == Marks::None)
      return write(result, 0, component);
    folded = {component.bits == settling ? settling : folded.bits, folded.marks | component.marks};
  }
  write(result, 0, folded);
}

void Values::shuffle(const Slot& result, std::span<const uint32_t> operands) {
  const Slot& first = layout_.slot(operands[0]);
  const Slot& second = layout_.slot(operands[1]);
  const uint32_t in_first = first.type->count;
  for (uint32_t n = 0; const uint32_t source : operands.subspan(2)) {
    if (source == UINT32_MAX)
      write(result, n, {junk_, Marks::Undefined});
    else
      copy(cells(source < in_first ? first.part(source) : second.part(source - in_first)), cells(result.part(n)));
    ++n;
  }
}

/// An index that is undefined or out of range gives an undefined result.
void Values::index_vector(const Slot& result, std::span<const Id> operands) {
  const Slot& vector = layout_.slot(operands[0]);
  const Scalar index = read(operands.back());
  const auto position = static_cast<uint32_t>(index.bits);
  if (is_undefined(index.marks) || index.bits >= vector.type->count) {
    for (uint32_t n = 0; n < result.type->count; ++n)
      write(result, n, {junk_, Marks::Undefined});
  } else if (operands.size() == 2) {
    copy(cells(vector.part(position)), cells(result));
  } else {
    copy(cells(vector), cells(result));
    copy(cells(operands[1]), cells(result.part(position)));
  }
  for (Cell& made : cells(result))
    made.chosen_by(from_bits(index.marks));
}

} // namespace ravel::spirv::evaluator
