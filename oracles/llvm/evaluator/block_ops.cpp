// `memset`, `memcpy` and `memmove`.

#include "oracles/llvm/evaluator/access.h"
#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/promises.h"

#include <llvm/IR/IntrinsicInst.h>

namespace ravel::llvm_ir {
namespace {

void copy_byte(Machine& machine, const Step& step, const Place& to, const Place& from, uint64_t byte) {
  const Origin origin = from.object->origin(from.offset + byte);
  Cell cell = from.object->read(from.offset + byte, 1);
  cell.object = origin.object;
  to.object->write(to.offset + byte, 1, to.object->visible ? machine.comparable(cell, step.place) : cell);
  to.object->set_origin(to.offset + byte, 1, origin);
}

/// `!tbaa.struct` gives each field's offset, size and type, and what lies between the fields need not be copied.
Breach apply_fields(Machine& machine, const Step& step, const Cell* frame, const Place& to, const Place& from) {
  const llvm::MDNode* fields = step.source->getMetadata(llvm::LLVMContext::MD_tbaa_struct);
  if (!fields)
    return std::nullopt;
  const uint64_t size = frame[step.in[2]].bits;
  uint64_t covered = 0;
  const auto skip_to = [&](uint64_t end) {
    if (covered < end)
      to.object->set_taint(to.offset + covered, end - covered, make_taint(Level::Open, step.place));
  };
  for (unsigned n = 0; n + 2 < fields->getNumOperands(); n += 3) {
    const auto* start = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(fields->getOperand(n));
    const auto* length = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(fields->getOperand(n + 1));
    if (!start || !length)
      return "`!tbaa.struct`";
    const uint64_t offset = start->getLimitedValue(size);
    const uint64_t bytes = length->getLimitedValue(size - offset);
    skip_to(offset);
    covered = std::max(covered, offset + bytes);
    llvm::AAMDNodes tags;
    tags.TBAA = llvm::dyn_cast_or_null<llvm::MDNode>(fields->getOperand(n + 2));
    Aliasing& aliasing = machine.promises->aliasing;
    if (const Breach breach = aliasing.access(frame[step.in[1]].object, from.offset + offset, bytes, {tags, false}))
      return breach;
    if (const Breach breach = aliasing.access(frame[step.in[0]].object, to.offset + offset, bytes, {tags, true}))
      return breach;
  }
  skip_to(size);
  return std::nullopt;
}

const Step* run_block(Machine& machine, const Step& step, Cell* frame) {
  const Cell source = frame[step.in[1]];
  const uint64_t size = frame[step.in[2]].bits;
  if (!machine.may_steer(step, frame[step.in[2]].taint, "a length"))
    return nullptr;
  if (size == 0)
    return step.next();
  const Place to = reach(machine, step, {.pointer = frame[step.in[0]], .size = size, .writes = true});
  if (!to.object)
    return nullptr;
  if (llvm::isa<llvm::MemSetInst>(step.source)) {
    std::fill_n(&to.object->bytes[to.offset], size, static_cast<uint8_t>(source.bits));
    to.object->set_taint(to.offset, size, source.taint);
    to.object->set_origin(to.offset, size, {});
    return step.next();
  }
  const Place from = reach(machine, step, {.pointer = source, .size = size});
  if (!from.object)
    return nullptr;
  const bool backwards = to.offset > from.offset;
  const uint64_t distance = backwards ? to.offset - from.offset : from.offset - to.offset;
  if (llvm::isa<llvm::MemCpyInst>(step.source) && from.object == to.object && distance != 0 && distance < size)
    return machine.stop(step, Stop::Reason::Fault, "the two sides of a `memcpy` overlap");
  for (uint64_t n = 0; n < size; ++n)
    copy_byte(machine, step, to, from, backwards ? size - 1 - n : n);
  return !machine.promises || machine.keeps(step, apply_fields(machine, step, frame, to, from)) ? step.next() : nullptr;
}

} // namespace

bool decode_block(Decoder& decoder, const llvm::Instruction& instruction) {
  if (!llvm::isa<llvm::MemSetInst, llvm::MemTransferInst>(instruction))
    return false;
  decoder.add({.run = run_block, .in = {decoder.operand(0), decoder.operand(1), decoder.operand(2)}});
  return true;
}

} // namespace ravel::llvm_ir
