// Instructions that only move cells, or regroup their bits.

#include "oracles/llvm/evaluator/decoder.h"

#include <llvm/IR/Constants.h>

namespace ravel::llvm_ir {
namespace {

using llvm::Instruction;

/// The first cell of a member, within its aggregate.
uint32_t member_cell(Decoder& decoder, llvm::Type* type, llvm::ArrayRef<unsigned> path) {
  uint32_t cell = 0;
  for (const unsigned member : path) {
    for (unsigned n = 0; n < member; ++n)
      cell += decoder.shape(type->getContainedType(type->isStructTy() ? n : 0)).cells;
    type = type->getContainedType(type->isStructTy() ? member : 0);
  }
  return cell;
}

/// Taints the result if the index in `in[1]` is tainted or out of range, and says whether the index is below
/// `immediate`.
bool check_index(const Step& step, Cell* frame, uint32_t result_cells) {
  const Cell position = frame[step.in[1]];
  const bool inside = position.bits < step.immediate;
  if (inside && position.taint == Taint::None)
    return true;
  const Taint added = std::max(risked(position.taint), make_taint(inside ? Level::Defined : Level::Poison, step.place));
  for (Cell& cell : std::span(frame + step.result, result_cells))
    cell.taint = derived(cell.taint, added);
  return inside;
}

// In the next two steps, `width` is that of an element.
const Step* run_extract(Machine&, const Step& step, Cell* frame) {
  const uint32_t cells = cells_for(step.width);
  std::copy_n(frame + step.in[0] + (frame[step.in[1]].bits % step.immediate * cells), cells, frame + step.result);
  check_index(step, frame, cells);
  return step.next();
}

const Step* run_insert(Machine&, const Step& step, Cell* frame) {
  const uint32_t cells = cells_for(step.width);
  std::copy_n(frame + step.in[0], cells, frame + step.result + (frame[step.in[1]].bits % step.immediate * cells));
  check_index(step, frame, static_cast<uint32_t>(cells * step.immediate));
  return step.next();
}

/// Makes the result's element that starts at bit `immediate` of the operand.
const Step* run_regroup(Machine&, const Step& step, Cell* frame) {
  llvm::APInt bits(step.result_width, 0);
  Taint taint = Taint::None;
  for (uint32_t done = 0; done < step.result_width;) {
    const auto position = static_cast<uint32_t>(step.immediate + done);
    const Cell* element = frame + step.in[0] + (size_t{position / step.width} * cells_for(step.width));
    const uint32_t count = std::min(step.width - (position % step.width), step.result_width - done);
    bits.insertBits(read_integer(element, step.width).extractBits(count, position % step.width), done);
    taint = derived(taint, element->taint);
    done += count;
  }
  write_integer(frame + step.result, bits, taint);
  return step.next();
}

void decode_bitcast(Decoder& decoder, const Instruction& cast) {
  const uint32_t width = decoder.shape(cast.getOperand(0)).leaves[0].width;
  const Shape& shape = decoder.shape(&cast);
  if (width == shape.leaves[0].width)
    return decoder.move(decoder.result(), decoder.operand(0), shape.cells);
  for (const Leaf& leaf : shape.leaves)
    decoder.add({run_regroup, decoder.result() + leaf.cell, {decoder.operand(0)}, width, leaf.width, leaf.bit_offset});
}

void decode_shuffle(Decoder& decoder, const llvm::ShuffleVectorInst& shuffle) {
  const auto& sources = decoder.shape(shuffle.getOperand(0)).leaves;
  const Slot in[] = {decoder.operand(0), decoder.operand(1)};
  for (unsigned n = 0; const Leaf& leaf : decoder.shape(&shuffle).leaves) {
    const int pick = shuffle.getMaskValue(n++);
    const Slot source = pick < 0 ? decoder.slot(llvm::PoisonValue::get(leaf.type))
                                 : in[pick / sources.size()] + sources[pick % sources.size()].cell;
    decoder.move(decoder.result() + leaf.cell, source, cells_for(leaf.width));
  }
}

} // namespace

bool decode_aggregate(Decoder& decoder, const Instruction& instruction) {
  const Slot result = decoder.result();
  const uint32_t cells = decoder.shape(&instruction).cells;
  if (const auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    decoder.move(result,
                 decoder.operand(0) + member_cell(decoder, extract->getOperand(0)->getType(), extract->getIndices()),
                 cells);
  } else if (const auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(&instruction)) {
    decoder.move(result, decoder.operand(0), cells);
    decoder.move(result + member_cell(decoder, insert->getType(), insert->getIndices()), decoder.operand(1),
                 decoder.shape(insert->getOperand(1)).cells);
  } else if (llvm::isa<llvm::ExtractElementInst>(instruction)) {
    const auto& leaves = decoder.shape(instruction.getOperand(0)).leaves;
    decoder.add({run_extract, result, {decoder.operand(0), decoder.operand(1)}, leaves[0].width, 0, leaves.size()});
  } else if (llvm::isa<llvm::InsertElementInst>(instruction)) {
    const auto& leaves = decoder.shape(&instruction).leaves;
    decoder.move(result, decoder.operand(0), cells);
    decoder.add({run_insert, result, {decoder.operand(1), decoder.operand(2)}, leaves[0].width, 0, leaves.size()});
  } else if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    decode_shuffle(decoder, *shuffle);
  } else if (llvm::isa<llvm::BitCastInst>(instruction)) {
    decode_bitcast(decoder, instruction);
  } else {
    return false;
  }
  return true;
}

} // namespace ravel::llvm_ir
