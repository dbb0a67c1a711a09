#include "oracles/llvm/evaluator/buffers.h"

#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/scalars.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace ravel::llvm_ir {
namespace {

namespace space = llvm::AMDGPUAS;
using Update = llvm::AtomicRMWInst;

/// The taint of those words of a `<4 x i32>` descriptor that only the launcher knows. Any other open value has a
/// greater taint.
constexpr Taint launchers_word = make_taint(Level::Open, 0);
/// The flag by which the hardware adds each lane's number to its index.
constexpr uint64_t adds_lane = 1 << 23;

enum class Use : uint8_t { Load, ScalarLoad, Store, Update };

struct Row {
  std::string_view name;
  Use use;
  Update::BinOp update = Update::BAD_BINOP;

  /// The position of the descriptor among the operands. The data comes first, if there is any. The offsets follow the
  /// descriptor.
  unsigned descriptor() const { return use == Use::Store || use == Use::Update ? 1 : 0; }
};

/// Each name but the first follows `llvm.amdgcn.raw.` or `llvm.amdgcn.raw.ptr.`.
constexpr Row rows[] = {
    {"s.buffer.load", Use::ScalarLoad},
    {"buffer.load", Use::Load},
    {"atomic.buffer.load", Use::Load},
    {"buffer.store", Use::Store},
    {"buffer.atomic.swap", Use::Update, Update::Xchg},
    {"buffer.atomic.add", Use::Update, Update::Add},
    {"buffer.atomic.sub", Use::Update, Update::Sub},
    {"buffer.atomic.and", Use::Update, Update::And},
    {"buffer.atomic.or", Use::Update, Update::Or},
    {"buffer.atomic.xor", Use::Update, Update::Xor},
    {"buffer.atomic.smin", Use::Update, Update::Min},
    {"buffer.atomic.smax", Use::Update, Update::Max},
    {"buffer.atomic.umin", Use::Update, Update::UMin},
    {"buffer.atomic.umax", Use::Update, Update::UMax},
    {"buffer.atomic.inc", Use::Update, Update::UIncWrap},
    {"buffer.atomic.dec", Use::Update, Update::UDecWrap},
};

llvm::StringRef intrinsic_name(const llvm::Instruction& instruction) {
  const unsigned id = intrinsic_id(instruction);
  return id != 0 ? llvm::Intrinsic::getBaseName(id) : "";
}

const Row* find_row(const llvm::Instruction& instruction) {
  llvm::StringRef name = intrinsic_name(instruction);
  if (!name.consume_front("llvm.amdgcn."))
    return nullptr;
  if (name.consume_front("raw."))
    name.consume_front("ptr.");
  const Row* row = std::ranges::find(rows, std::string_view(name), &Row::name);
  return row == std::end(rows) ? nullptr : row;
}

Cell extent(uint64_t base, uint64_t bytes) { return {base | (bytes << 32)}; }

const Step* unsupported(Machine& machine, const Step& step) {
  return machine.stop(step, Stop::Reason::Unsupported,
                      "the evaluator has only buffers of global memory, with no stride or swizzle");
}

/// `list` holds the slots of the stride, the size and the flags.
const Step* run_make_resource(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = frame[step.in[0]];
  const Cell stride = frame[step.list[0]];
  const Cell bytes = frame[step.list[1]];
  const Cell flags = frame[step.list[2]];
  const Object& object = machine.memory[pointer.object];
  if (stride.bits != 0 || bytes.bits > UINT32_MAX || (flags.bits & adds_lane) != 0 || pointer.bits > UINT32_MAX ||
      object.region == Region::Stack || object.address_space == space::LOCAL_ADDRESS)
    return unsupported(machine, step);
  frame[step.result] = pointer;
  frame[step.result + 1] = extent(pointer.bits, bytes.bits);
  for (Cell& cell : std::span(frame + step.result, step.immediate))
    cell.taint = derived(std::max({pointer.taint, stride.taint, bytes.taint}), flags.taint);
  return step.next();
}

/// Makes a resource from the four words of a descriptor that the launcher has passed. Its size and flags may have been
/// changed.
const Step* run_from_words(Machine& machine, const Step& step, Cell* frame) {
  const std::span<const Cell, 4> words(frame + step.in[0], 4);
  const auto is_launchers = [&](Cell word) {
    return word.taint == launchers_word && word.object == words[0].object && word.object != ObjectId::None;
  };
  if (!machine.may_steer(step, words[2].taint, "a buffer's size"))
    return nullptr;
  if (!is_launchers(words[0]) || !is_launchers(words[1]) || words[0].bits == 0 || words[1].bits != 0 ||
      !(is_launchers(words[3]) ? words[3].bits == 1
                               : words[3].taint == Taint::None && (words[3].bits & adds_lane) == 0))
    return machine.stop(step, Stop::Reason::Unsupported, "the evaluator cannot follow a descriptor made of integers");
  frame[step.result] = {words[0].bits, Taint::None, words[0].object};
  frame[step.result + 1] = extent(words[0].bits, words[2].bits);
  return step.next();
}

const Step* partly_outside(Machine& machine, const Step& step) {
  return machine.stop(step, Stop::Reason::Open, "a value that the IR leaves open reaches the range check of a buffer");
}

/// Makes the pointer for an access of `width` bytes from a resource and two offsets. An access that lies beyond the
/// buffer skips the `immediate` steps that follow, and gives zeros to the cells in `list`. Chips differ on one that
/// lies partly outside, and on whether the second offset counts.
const Step* run_address(Machine& machine, const Step& step, Cell* frame) {
  const Cell* resource = frame + step.in[0];
  const Cell own = frame[step.in[1]];
  const Cell shared = frame[step.in[2]];
  if (!machine.may_steer(step, std::max({resource[0].taint, resource[1].taint, own.taint, shared.taint}), "an address"))
    return nullptr;
  const uint64_t bytes = resource[1].bits >> 32;
  const uint64_t end = own.bits + shared.bits + step.width;
  if (end <= bytes) {
    frame[step.result] = resource[0];
    frame[step.result].bits += own.bits + shared.bits;
    return step.next();
  }
  if (own.bits < bytes || end > UINT32_MAX)
    return partly_outside(machine, step);
  for (const uint64_t slot : step.list)
    frame[slot] = {};
  return step.next() + step.immediate;
}

/// This step precedes an access of `width` bytes through a fat pointer, and checks that it lies within the buffer.
const Step* run_within(Machine& machine, const Step& step, Cell* frame) {
  const Cell* pointer = frame + step.in[0];
  if (!machine.may_steer(step, std::max(pointer[0].taint, pointer[1].taint), "an address"))
    return nullptr;
  const uint64_t offset = (pointer[0].bits - pointer[1].bits) & low_mask(32);
  return offset + step.width <= pointer[1].bits >> 32 ? step.next() : partly_outside(machine, step);
}

/// An update counts as a plain load and store, so lanes that update one word race.
void decode_intrinsic(Decoder& decoder, const llvm::CallInst& call, const Row& row) {
  const llvm::Value* data = row.use == Use::Store ? call.getArgOperand(0) : &call;
  const Shape& shape = decoder.shape(data);
  const ScalarOp* op = find_op(atomic_updates(), row.update);
  if (data->getType()->isAggregateType() || is_resource_type(data->getType(), decoder.machine.layout) ||
      shape.leaves[0].width % 8 != 0 || (op && !data->getType()->isIntegerTy()))
    return decoder.refuse();

  Slot resource = decoder.operand(row.descriptor());
  if (call.getArgOperand(row.descriptor())->getType()->isVectorTy()) {
    const Slot words = std::exchange(resource, decoder.add_cells(std::vector<Cell>(2)));
    decoder.add({run_from_words, resource, {words}});
  }
  const auto bytes = static_cast<uint32_t>(decoder.machine.layout.getTypeStoreSize(data->getType()));
  const Slot pointer = decoder.add_cells(std::vector<Cell>(1));
  Step address{.run = run_address,
               .result = pointer,
               .in = {resource, decoder.operand(row.descriptor() + 1),
                      row.use == Use::ScalarLoad ? decoder.add_cells(std::vector<Cell>(1))
                                                 : decoder.operand(row.descriptor() + 2)},
               .width = bytes};
  for (uint32_t n = 0; row.use != Use::Store && n < shape.cells; ++n)
    address.list.push_back(decoder.result() + n);

  const llvm::Align alignment(std::bit_floor(std::min(bytes, 4U)));
  std::vector<Step> steps = transfer(decoder, row.use == Use::Store, pointer,
                                     row.use == Use::Store ? decoder.operand(0) : decoder.result(), shape, alignment);
  if (row.use == Use::Update) {
    const uint32_t width = shape.leaves[0].width;
    const Slot stored = op ? decoder.add_cells(std::vector<Cell>(shape.cells)) : decoder.operand(0);
    if (op)
      steps.push_back(
          {run_scalar, stored, {decoder.result(), decoder.operand(0)}, width, width, 0, {width, width}, op});
    std::ranges::move(transfer(decoder, true, pointer, stored, shape, alignment), std::back_inserter(steps));
  }
  address.immediate = steps.size();
  decoder.add(std::move(address));
  for (Step& step : steps)
    decoder.add(std::move(step));
}

/// The type of what an instruction moves to or from memory, and the position of its pointer.
std::pair<llvm::Type*, unsigned> accessed(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::LoadInst, Update>(instruction))
    return {instruction.getType(), 0};
  if (llvm::isa<llvm::StoreInst>(instruction))
    return {instruction.getOperand(0)->getType(), 1};
  return {llvm::isa<llvm::AtomicCmpXchgInst>(instruction) ? instruction.getOperand(1)->getType() : nullptr, 0};
}

bool holds_resource(const llvm::Type* type, const llvm::DataLayout& layout) {
  return is_resource_type(type, layout) ||
         (type->isAggregateType() &&
          llvm::any_of(type->subtypes(), [&](const llvm::Type* part) { return holds_resource(part, layout); }));
}

bool is_fat_pointer(const llvm::Type* type) {
  return type->isPointerTy() && type->getPointerAddressSpace() == space::BUFFER_FAT_POINTER;
}

/// Adds what an ordinary instruction on a resource needs before its own steps. Returns false if the instruction cannot
/// be run.
bool prepare(Decoder& decoder, const llvm::Instruction& instruction) {
  if (const auto [type, position] = accessed(instruction); type) {
    decoder.add({.run = run_within,
                 .in = {decoder.operand(position)},
                 .width = static_cast<uint32_t>(decoder.machine.layout.getTypeStoreSize(type))});
    return is_fat_pointer(instruction.getOperand(position)->getType()) && !holds_resource(type, decoder.machine.layout);
  }
  if (llvm::isa<llvm::GetElementPtrInst>(instruction) && is_fat_pointer(instruction.getType())) {
    decoder.move(decoder.result() + 1, decoder.operand(0) + 1, 1);
    return true;
  }
  return llvm::isa<llvm::SelectInst, llvm::ExtractValueInst, llvm::InsertValueInst, llvm::CallInst>(instruction) &&
         intrinsic_id(instruction) == 0;
}

} // namespace

bool is_resource_type(const llvm::Type* type, const llvm::DataLayout& layout) {
  if (!type->isPtrOrPtrVectorTy())
    return false;
  const unsigned address_space = type->getPointerAddressSpace();
  return (address_space == space::BUFFER_RESOURCE || address_space == space::BUFFER_FAT_POINTER) &&
         layout.getPointerSizeInBits(address_space) >= 128;
}

std::optional<unsigned> descriptor_operand(const llvm::CallInst& call) {
  const Row* row = find_row(call);
  return row ? std::optional(row->descriptor()) : std::nullopt;
}

void store_resource(Object& into, size_t offset, Cell buffer, uint64_t bytes, bool as_words) {
  if (!as_words) {
    into.write(offset, 8, buffer);
    return into.write(offset + 8, 8, extent(buffer.bits, bytes));
  }
  // The words' bits differ, so that their order can be checked.
  into.write(offset, 4, {buffer.bits, launchers_word, buffer.object});
  into.write(offset + 4, 4, {0, launchers_word, buffer.object});
  into.write(offset + 8, 4, {bytes});
  into.write(offset + 12, 4, {1, launchers_word, buffer.object});
}

bool decode_buffer(Decoder& decoder, const llvm::Instruction& instruction) {
  const llvm::DataLayout& layout = decoder.machine.layout;
  const auto has_resource = [&](const llvm::Value* value) { return holds_resource(value->getType(), layout); };
  const Row* row = find_row(instruction);
  if (!row && !has_resource(&instruction) && llvm::none_of(instruction.operand_values(), has_resource))
    return false;

  // Only a kernel's launcher makes resources.
  const bool is_launched = decoder.machine.rules.open_addresses;
  if (is_launched && row) {
    decode_intrinsic(decoder, llvm::cast<llvm::CallInst>(instruction), *row);
  } else if (is_launched && intrinsic_name(instruction) == "llvm.amdgcn.make.buffer.rsrc") {
    decoder.add({.run = run_make_resource,
                 .result = decoder.result(),
                 .in = {decoder.operand(0)},
                 .immediate = decoder.shape(&instruction).cells,
                 .list = {decoder.operand(1), decoder.operand(2), decoder.operand(3)}});
  } else if (is_launched && llvm::isa<llvm::AddrSpaceCastInst>(instruction) && is_fat_pointer(instruction.getType()) &&
             has_resource(instruction.getOperand(0))) {
    decoder.move(decoder.result(), decoder.operand(0), 2);
  } else if (is_launched && prepare(decoder, instruction)) {
    return false;
  } else {
    decoder.refuse();
  }
  return true;
}

} // namespace ravel::llvm_ir
