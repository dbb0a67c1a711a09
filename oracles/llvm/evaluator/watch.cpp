#include "oracles/llvm/evaluator/watch.h"

#include "oracles/llvm/evaluator/access.h"
#include "oracles/llvm/evaluator/decoder.h"
#include "support/hash.h"

#include <llvm/IR/Constants.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include <bit>

namespace ravel::llvm_ir {
namespace {

constexpr size_t max_samples = 1024;
constexpr size_t max_writes_of_one = 256;

/// The search only asks whether two goals or sites are the same, so an address will do.
uint64_t site_of(const llvm::Value& value, uint64_t part) {
  return hash_combine(reinterpret_cast<uintptr_t>(&value), part);
}

/// A load of integers that are only cast to floats reads floats.
bool reads_floats(const llvm::Instruction& access) {
  const auto is_float = [](const llvm::Value* value) { return value->getType()->getScalarType()->isIEEELikeFPTy(); };
  return is_float(&access) ||
         (access.hasOneUser() && llvm::isa<llvm::BitCastInst>(access.user_back()) && is_float(access.user_back()));
}

const Step* run_enter_block(Machine& machine, const Step& step, Cell*) {
  Watch& watch = *machine.watch;
  watch.blocks.insert(step.source->getParent());
  watch.instructions += step.immediate;
  return watch.instructions <= watch.max_instructions
             ? step.next()
             : machine.stop(step, Stop::Reason::Endless, "the program does not end");
}

/// Sign-extends an operand of `step.width` bits to a scalar of `step.immediate` bytes.
uint64_t widened(const Step& step, uint64_t bits) {
  const uint64_t mask = low_mask(8 * static_cast<uint32_t>(step.immediate));
  return step.width == 1 ? bits : static_cast<uint64_t>(llvm::SignExtend64(bits, step.width)) & mask;
}

const Step* run_compare(Machine& machine, const Step& step, Cell* frame) {
  machine.watch->compare({site_of(*step.source, step.in[0]),
                          {static_cast<uint8_t>(step.immediate), llvm::isa<llvm::FCmpInst>(step.source)},
                          widened(step, frame[step.in[0]].bits),
                          widened(step, frame[step.in[1]].bits)});
  return step.next();
}

/// `list` holds the values that lead elsewhere than the default.
const Step* run_way(Machine& machine, const Step& step, Cell* frame) {
  const uint64_t selector = frame[step.in[0]].bits;
  machine.watch->branch(*step.source, std::ranges::find(step.list, selector) - step.list.begin());
  if (!llvm::isa<llvm::SwitchInst>(step.source))
    return step.next();
  for (const uint64_t value : step.list)
    machine.watch->compare({site_of(*step.source, value),
                            {static_cast<uint8_t>(step.immediate)},
                            widened(step, selector),
                            widened(step, value)});
  return step.next();
}

Step on_scalar(decltype(Step::run) run, Slot left, Slot right, uint32_t width) {
  return {.run = run, .in = {left, right}, .width = width, .immediate = std::bit_ceil((width + 7) / 8)};
}

} // namespace

void Watch::start(std::vector<ObjectId> buffers) {
  buffers_ = std::move(buffers);
  instructions = 0;
  blocks.clear();
  ways_.clear();
  writes_.clear();
  occurrences_.clear();
  seen_ = {};
}

std::optional<uint32_t> Watch::position(ObjectId object) const {
  const auto found = std::ranges::find(buffers_, object);
  if (object == ObjectId::None || found == buffers_.end())
    return std::nullopt;
  return static_cast<uint32_t>(found - buffers_.begin());
}

bool Watch::samples(uint64_t site) {
  const uint32_t number = ++occurrences_[site];
  return (number <= 4 || std::has_single_bit(number)) && seen_.comparisons.size() + seen_.reads.size() < max_samples;
}

void Watch::branch(const llvm::Instruction& instruction, uint64_t way) {
  if (std::vector<uint64_t>& ways = ways_[&instruction]; !llvm::is_contained(ways, way))
    ways.push_back(way);
}

void Watch::compare(const search::Comparison& comparison) {
  if (samples(comparison.site))
    seen_.comparisons.push_back(comparison);
}

void Watch::answer(uint32_t word) {
  if (samples(word))
    seen_.reads.push_back({static_cast<uint32_t>(buffers_.size() - 1), 4 * word, {4}});
}

void Watch::access(const llvm::Instruction& instruction, const Object& object, const Reaching& access) {
  const uint64_t offset = access.pointer.bits + access.skip - object.base;
  const auto value = position(access.pointer.object);
  if (object.region == Region::Stack ||
      (!value && !counts_lds && object.address_space == llvm::AMDGPUAS::LOCAL_ADDRESS) ||
      std::max(offset, access.size) > INT32_MAX)
    return;
  if (!object.holds(object.base + offset, access.size)) {
    if (value)
      seen_.overrun = {*value, static_cast<uint32_t>(offset + access.size - 1), {1}};
  } else if (access.writes) {
    if (std::vector<Write>& writes = writes_[&instruction]; writes.size() < max_writes_of_one)
      writes.push_back({access.pointer.object, static_cast<uint32_t>(offset), static_cast<uint32_t>(access.size)});
  } else if (value && samples(site_of(instruction, access.skip))) {
    const auto bytes = static_cast<uint8_t>(std::has_single_bit(access.size) && access.size <= 8 ? access.size : 4);
    seen_.reads.push_back({*value, static_cast<uint32_t>(offset), {bytes, bytes > 1 && reads_floats(instruction)}});
  }
}

size_t Watch::settled_writers(const IsSettled& is_settled) const {
  return std::ranges::count_if(writes_, [&](const auto& entry) {
    return std::ranges::any_of(entry.second,
                               [&](const Write& write) { return is_settled(write.object, write.offset); });
  });
}

search::Observation Watch::observation(const IsSettled& is_settled) const {
  search::Observation seen = seen_;
  seen.usable = static_cast<bool>(is_settled);
  for (const llvm::BasicBlock* block : blocks)
    seen.goals.push_back(site_of(*block, 0));
  for (const auto& [branch, ways] : ways_) {
    for (const uint64_t way : ways)
      seen.goals.push_back(site_of(*branch, way));
    if (ways.size() > 1)
      seen.goals.push_back(site_of(*branch, UINT64_MAX));
  }
  for (const auto& [writer, writes] : writes_) {
    const uint64_t before = seen.effects;
    for (const Write& write : writes)
      for (uint32_t n = 0; seen.usable && n < write.size; ++n)
        seen.effects += is_settled(write.object, write.offset + n) ? 1 : 0;
    if (seen.effects != before)
      seen.goals.push_back(site_of(*writer, 0));
  }
  return seen;
}

void watch_block(Decoder& decoder, const llvm::BasicBlock& block) {
  if (decoder.machine.watch)
    decoder.add({.run = run_enter_block, .immediate = block.size()});
}

void watch_instruction(Decoder& decoder, const llvm::Instruction& instruction) {
  const bool branches = instruction.isTerminator() && instruction.getNumSuccessors() > 1;
  if (!decoder.machine.watch || (!branches && !llvm::isa<llvm::CmpInst>(instruction)))
    return;
  const llvm::Type* type = instruction.getOperand(0)->getType()->getScalarType();
  const uint32_t width = type->getScalarSizeInBits();
  if ((!type->isIntegerTy() && !type->isIEEELikeFPTy()) || type->isBFloatTy() || width > 64)
    return;
  if (branches) {
    Step step = on_scalar(run_way, decoder.operand(0), 0, width);
    if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction))
      for (const auto& entry : choice->cases())
        step.list.push_back(entry.getCaseValue()->getLimitedValue());
    else
      step.list = {1};
    return decoder.add(std::move(step));
  }
  const Slot left = decoder.operand(0);
  const Slot right = decoder.operand(1);
  for (const Leaf& leaf : decoder.shape(instruction.getOperand(0)).leaves)
    decoder.add(on_scalar(run_compare, left + leaf.cell, right + leaf.cell, width));
}

} // namespace ravel::llvm_ir
