#include "oracles/llvm/evaluator/memory.h"

#include <bit>
#include <cstring>

namespace ravel::llvm_ir {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Where each region starts, and where the last ends.
constexpr uint64_t region_starts[] = {0x0100'0000, 0x1000'0000, 0x7000'0000, 0x8000'0000};

} // namespace

Cell Object::read(size_t offset, size_t size) const {
  Cell cell;
  std::memcpy(&cell.bits, &bytes[offset], size);
  if (!taints.empty()) {
    const auto [best, worst] = std::ranges::minmax(std::span(taints).subspan(offset, size));
    cell.taint = level(best) == Level::Undef ? worst : derived(worst);
  }
  return cell;
}

void Object::write(size_t offset, size_t size, Cell cell) {
  std::memcpy(&bytes[offset], &cell.bits, size);
  set_taint(offset, size, cell.taint);
  set_origin(offset, size, {cell.object, cell.loan});
}

void Object::set_taint(size_t offset, size_t size, Taint taint) {
  if (taints.empty() && taint == Taint::None)
    return;
  taints.resize(bytes.size());
  std::ranges::fill(std::span(taints).subspan(offset, size), taint);
}

void Object::set_origin(size_t offset, size_t size, Origin origin) {
  if (origins.empty() && origin == Origin{})
    return;
  origins.resize(bytes.size());
  std::ranges::fill(std::span(origins).subspan(offset, size), origin);
}

std::optional<Cell> Memory::allocate(Region region, uint64_t size, uint32_t address_space, uint64_t alignment) {
  const Object& last = (*this)[id_at<ObjectId>(mark() - 1)];
  const uint64_t base = std::max(region_starts[std::to_underlying(region)],
                                 (last.base + last.bytes.size() + (2 * page_bytes)) / page_bytes * page_bytes);
  const uint64_t end = region_starts[std::to_underlying(region) + 1];
  if (base >= end || size >= end - base)
    return std::nullopt;

  const auto id = id_at<ObjectId>(mark());
  if (region != Region::Stack)
    common_.emplace_back();
  else if (stack.live++ == stack.objects.size())
    stack.objects.emplace_back();
  Object& object = (*this)[id];
  object = {region, base, std::move(object.bytes), std::move(object.taints)};
  object.bytes.assign(size, 0);
  object.taints.clear();
  object.address_space = address_space;
  object.alignment = std::min(alignment, page_bytes);
  return Cell{base, Taint::None, id};
}

ObjectId Memory::find(uint64_t address) const {
  const bool stacked = stack.live != 0 && address >= stack.objects[0].base;
  const auto live = stacked ? std::span(stack.objects).first(stack.live) : std::span(common_);
  const auto found = std::ranges::upper_bound(live, address, {}, &Object::base) - 1;
  const size_t position = (stacked ? common_.size() : 0) + (found - live.begin());
  return address - found->base <= found->bytes.size() ? id_at<ObjectId>(position) : ObjectId::None;
}

} // namespace ravel::llvm_ir
