// `getelementptr`, and the casts to and from pointers.

#include "oracles/llvm/evaluator/access.h"
#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/promises.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace ravel::llvm_ir {
namespace {

const Step* run_to_pointer(Machine& machine, const Step& step, Cell* frame) {
  Cell& pointer = frame[step.result];
  pointer = {frame[step.in[0]].bits & low_mask(step.result_width), frame[step.in[0]].taint};
  return find_object(machine, step, pointer) ? step.next() : nullptr;
}

const Step* run_from_pointer(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = machine.comparable(frame[step.in[0]], step.place);
  if (machine.promises)
    machine.promises->expose(pointer);
  write_integer(frame + step.result, llvm::APInt(64, pointer.bits).zextOrTrunc(step.result_width),
                derived(pointer.taint));
  return step.next();
}

/// `immediate` is the new address space. Between spaces of two widths, only the target knows what becomes of null, of a
/// made-up address, or of a pointer to an object that does not lie in the narrower space.
const Step* run_to_other_space(Machine& machine, const Step& step, Cell* frame) {
  Cell& pointer = frame[step.result] = frame[step.in[0]];
  pointer.bits &= low_mask(step.result_width);
  const Object& object = machine.memory[pointer.object];
  const auto is_narrow = [&](uint64_t space) {
    return machine.layout.getPointerSize(static_cast<unsigned>(space)) < machine.layout.getPointerSize(0);
  };
  const bool strays = machine.rules.original && step.immediate != 0 && step.immediate != object.address_space &&
                      (is_narrow(step.immediate) || is_narrow(object.address_space));
  if (pointer.object == ObjectId::None ? step.width != step.result_width : strays)
    pointer.taint = derived(pointer.taint, make_taint(Level::Open, step.place));
  if (machine.promises && object.region == Region::Stack &&
      !machine.keeps(step, machine.promises->use("amdgpu-no-flat-scratch-init")))
    return nullptr;
  return step.next();
}

/// An address as the indexes are added to it, with whether it has wrapped or left its object on the way.
struct Walk {
  /// Adds an index of `bits` bits, times `scale`.
  void add(uint64_t index, uint32_t bits, uint64_t scale) {
    const uint64_t mask = low_mask(width);
    const int64_t number = llvm::SignExtend64(index, std::min(bits, width));
    int64_t term = 0;
    signed_wrap |= number != llvm::SignExtend64(index, bits) ||
                   __builtin_mul_overflow(number, static_cast<int64_t>(scale), &term) || !llvm::isIntN(width, term) ||
                   __builtin_add_overflow(offset, term, &offset) || !llvm::isIntN(width, offset);
    const uint64_t next = (address + (static_cast<uint64_t>(number) * scale)) & mask;
    signed_wrap |= term < 0 ? next > address : next < address;
    uint64_t unsigned_term = 0;
    unsigned_wrap |= index > mask ||
                     __builtin_mul_overflow(static_cast<uint64_t>(number) & mask, scale, &unsigned_term) ||
                     unsigned_term > mask - address;
    if (next != address)
      left |= !object.holds(address, 0) || !object.holds(next, 0);
    address = next;
  }

  const Object& object;
  uint32_t width = 0;
  uint64_t address = 0;
  int64_t offset = 0;
  bool signed_wrap = false;
  bool unsigned_wrap = false;
  /// Whether the address has been outside the object.
  bool left = false;
};

/// `list` holds the slot, width and scale of each index, `width` is an address's, and `in[2]` holds the flags.
const Step* run_offset(Machine& machine, const Step& step, Cell* frame) {
  Cell pointer = frame[step.in[0]];
  Walk walk{machine.memory[pointer.object], step.width, pointer.bits & low_mask(step.width)};
  Taint taint = pointer.taint;
  for (size_t n = 0; n < step.list.size(); n += 3) {
    const Cell term = frame[step.list[n]];
    walk.add(term.bits, static_cast<uint32_t>(step.list[n + 1]), step.list[n + 2]);
    taint = std::max(taint, term.taint);
  }

  const auto flags = llvm::GEPNoWrapFlags::fromRaw(step.in[2]);
  // Bits that were made a pointer may lie in an object that the evaluator does not know.
  const bool bounded = walk.object.known && (pointer.object != ObjectId::None || pointer.bits == 0);
  const bool poison = (flags.isInBounds() && bounded && walk.left) ||
                      (flags.hasNoUnsignedSignedWrap() && walk.signed_wrap) ||
                      (flags.hasNoUnsignedWrap() && walk.unsigned_wrap);
  // Whether an address outside its object wraps depends on where the object lies.
  const bool open = machine.rules.open_addresses && walk.left && flags != llvm::GEPNoWrapFlags::none();
  const Level added = poison ? Level::Poison : open ? Level::Open : Level::Defined;
  pointer.bits = walk.address;
  pointer.taint = level(risked(taint)) >= added ? risked(taint) : make_taint(added, step.place);
  frame[step.result] = pointer;
  return step.next();
}

bool decode_offset(Decoder& decoder, const llvm::GetElementPtrInst& offset) {
  if (!offset.getType()->isPointerTy() || offset.getSourceElementType()->isScalableTy())
    return false;
  const llvm::DataLayout& layout = decoder.machine.layout;
  Step step{run_offset,
            decoder.result(),
            {decoder.operand(0), 0, offset.getNoWrapFlags().getRaw()},
            layout.getIndexTypeSizeInBits(offset.getType())};
  for (auto term = llvm::gep_type_begin(offset); term != llvm::gep_type_end(offset); ++term) {
    const uint32_t bits = term.getOperand()->getType()->getIntegerBitWidth();
    if (llvm::StructType* structure = term.getStructTypeOrNull()) {
      const uint64_t field = llvm::cast<llvm::ConstantInt>(term.getOperand())->getZExtValue();
      const Cell bytes{layout.getStructLayout(structure)->getElementOffset(field)};
      step.list.insert(step.list.end(), {decoder.add_cells({&bytes, 1}), step.width, 1});
    } else if (bits <= 64) {
      step.list.insert(step.list.end(),
                       {decoder.slot(term.getOperand()), bits, term.getSequentialElementStride(layout)});
    } else {
      return false;
    }
  }
  decoder.add(std::move(step));
  return true;
}

/// The AMDGPU backend replaces a cast with an intrinsic where it knows that the pointer is not null. That is only done
/// between spaces of two widths, where the result for null is open in any case.
bool is_cast_between_spaces(const llvm::Instruction& instruction) {
  const unsigned id = intrinsic_id(instruction);
  return llvm::isa<llvm::AddrSpaceCastInst>(instruction) ||
         (id != 0 && llvm::Intrinsic::getBaseName(id) == "llvm.amdgcn.addrspacecast.nonnull");
}

} // namespace

bool decode_pointer(Decoder& decoder, const llvm::Instruction& instruction) {
  if (const auto* offset = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return decode_offset(decoder, *offset);
  const bool changes_space = is_cast_between_spaces(instruction);
  if (!changes_space && !llvm::isa<llvm::PtrToIntInst, llvm::IntToPtrInst>(instruction))
    return false;
  const auto to_pointer = changes_space ? run_to_other_space : run_to_pointer;
  const auto& sources = decoder.shape(instruction.getOperand(0)).leaves;
  for (size_t n = 0; const Leaf& leaf : decoder.shape(&instruction).leaves)
    decoder.add({leaf.type->isPointerTy() ? to_pointer : run_from_pointer,
                 decoder.result() + leaf.cell,
                 {decoder.operand(0) + sources[n++].cell},
                 sources[0].width,
                 leaf.width,
                 changes_space ? instruction.getType()->getPointerAddressSpace() : 0});
  return true;
}

} // namespace ravel::llvm_ir
