#include "pipeline/frame.h"

#include "ir/edit.h"

#include <algorithm>
#include <numeric>

namespace ravel::pipeline {

using ir::Type;
using ir::ValueId;

void Frame::make_room(std::span<const Type> types) {
  Counts needed{};
  for (const Type type : types) {
    const auto kind = std::to_underlying(type);
    slots_[kind] = std::max(slots_[kind], ++needed[kind]);
  }
}

std::vector<Type> Frame::types() const {
  std::vector<Type> types{Type::I32};
  for (size_t kind = 0; kind < slots_.size(); ++kind)
    types.insert(types.end(), slots_[kind], static_cast<Type>(kind));
  return types;
}

size_t Frame::size() const { return std::reduce(slots_.begin(), slots_.end(), size_t{1}); }

Frame::Counts Frame::first_slots() const {
  Counts first{};
  std::exclusive_scan(slots_.begin(), slots_.end(), first.begin(), size_t{1});
  return first;
}

std::vector<ValueId> Frame::pack(ir::Function& function, ir::BlockId block, uint32_t tag,
                                 std::span<const ValueId> values) const {
  std::vector<ValueId> frame(size());
  frame[0] = ir::append_constant(function, block, Type::I32, tag);
  const Counts first = first_slots();
  Counts used{};
  for (const ValueId value : values) {
    const auto kind = std::to_underlying(function.type(value));
    frame[first[kind] + used[kind]++] = value;
  }
  for (size_t kind = 0; kind < slots_.size(); ++kind)
    if (used[kind] < slots_[kind])
      std::ranges::fill(std::span(frame).subspan(first[kind] + used[kind], slots_[kind] - used[kind]),
                        ir::append(function, block, ir::Op::Poison, static_cast<Type>(kind)));
  return frame;
}

std::vector<ValueId> Frame::unpack(std::span<const ValueId> frame, std::span<const Type> types) const {
  Counts next = first_slots();
  std::vector<ValueId> values;
  values.reserve(types.size());
  for (const Type type : types)
    values.push_back(frame[next[std::to_underlying(type)]++]);
  return values;
}

} // namespace ravel::pipeline
