#include "pipeline/frame.h"

#include "ir/edit.h"

#include <algorithm>

namespace ravel::pipeline {

using ir::Type;
using ir::ValueId;

void Frame::make_room(std::span<const Type> types) {
  Counts needed;
  for (const Type type : types)
    slots_[type] = std::max(slots_[type], ++needed[type]);
}

std::vector<Type> Frame::types() const {
  std::vector<Type> types{Type::I32};
  for (const auto& [type, count] : slots_)
    types.insert(types.end(), count, type);
  return types;
}

size_t Frame::size() const {
  size_t total = 1;
  for (const auto& slots : slots_)
    total += slots.second;
  return total;
}

Frame::Counts Frame::first_slots() const {
  Counts first;
  for (size_t next = 1; const auto& [type, count] : slots_)
    first[type] = std::exchange(next, next + count);
  return first;
}

std::vector<ValueId> Frame::pack(ir::Function& function, ir::BlockId block, uint32_t tag,
                                 std::span<const ValueId> values) const {
  std::vector<ValueId> frame(size());
  frame[0] = ir::append_constant(function, block, Type::I32, tag);
  Counts first = first_slots();
  Counts used;
  for (const ValueId value : values)
    frame[first[function.type(value)] + used[function.type(value)]++] = value;
  for (const auto& [type, count] : slots_)
    if (used[type] < count)
      std::ranges::fill(std::span(frame).subspan(first[type] + used[type], count - used[type]),
                        ir::append(function, block, ir::Op::Poison, type));
  return frame;
}

std::vector<ValueId> Frame::unpack(std::span<const ValueId> frame, std::span<const Type> types) const {
  Counts next = first_slots();
  std::vector<ValueId> values;
  values.reserve(types.size());
  for (const Type type : types)
    values.push_back(frame[next[type]++]);
  return values;
}

} // namespace ravel::pipeline
