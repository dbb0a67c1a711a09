#include "ir/memory.h"

#include <algorithm>

namespace ravel::ir {
namespace {

void assign(std::vector<Cell>& cells, std::span<const uint32_t> words) {
  cells.clear();
  for (const uint32_t word : words)
    cells.push_back({word});
}

} // namespace

std::vector<uint32_t> first_global_words(const Case& subject, uint32_t lane) {
  const auto row = subject.inputs.row(lane);
  std::vector<uint32_t> words(subject.program.global_words);
  for (size_t n = 0; n < words.size() && !row.empty(); ++n)
    words[n] = row[n % row.size()];
  return words;
}

void LaneMemory::reset(const Case& subject, uint32_t lane) {
  inputs_ = &subject.inputs;
  array_.assign(subject.program.array_words, {});
  assign(global_, first_global_words(subject, lane));
}

LaneMemory::Place LaneMemory::find(uint64_t pointer, Type type) {
  if (type == Type::FlatPointer)
    return {(pointer & flat_global_bit) != 0 ? global_ : array_, pointer & ~flat_global_bit};
  if (type == Type::UniformPointer && uniform_.empty())
    assign(uniform_, inputs_->uniform);
  return {type == Type::PrivatePointer ? array_ : type == Type::GlobalPointer ? global_ : uniform_, pointer};
}

std::optional<uint64_t> LaneMemory::advance(uint64_t pointer, Type type, int64_t bytes) {
  const auto [words, offset] = find(pointer, type);
  const uint64_t size = words.size() * sizeof(uint32_t);
  return offset <= size && offset + bytes <= size ? std::optional(pointer + bytes) : std::nullopt;
}

bool LaneMemory::allows(uint64_t pointer, Type type, size_t bytes, uint64_t alignment) {
  // A compiler may widen an access to its alignment.
  return pointer % alignment == 0 && advance(pointer, type, static_cast<int64_t>(std::max<uint64_t>(bytes, alignment)));
}

bool LaneMemory::read(uint64_t pointer, Type type, std::span<uint8_t> bytes) {
  auto [words, offset] = find(pointer, type);
  bool poison = false;
  for (uint8_t& byte : bytes) {
    poison |= words[offset / 4].poison;
    byte = static_cast<uint8_t>(words[offset / 4].bits >> (8 * (offset % 4)));
    ++offset;
  }
  return poison;
}

void LaneMemory::write(uint64_t pointer, Type type, std::span<const uint8_t> bytes) {
  auto [words, offset] = find(pointer, type);
  for (const uint64_t byte : bytes) {
    const uint64_t shift = 8 * (offset % 4);
    uint64_t& word = words[offset++ / 4].bits;
    word = (word & ~(uint64_t{0xff} << shift)) | (byte << shift);
  }
}

} // namespace ravel::ir
