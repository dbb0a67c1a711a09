#include "oracles/spirv/evaluator/lane.h"

#include <algorithm>
#include <bit>

namespace ravel::spirv::evaluator {
namespace {

using Reason = Incident::Reason;

/// Any offset that fits in a pointer's cell and lies beyond every buffer.
constexpr uint64_t beyond_all = INT32_MAX;

constexpr Access reading{spv::Op::OpLoad}, writing{spv::Op::OpStore};

Place place_in(std::span<const Cell> pointer) {
  return {pointer[1].bits, pointer[2].bits >> 1, (pointer[2].bits & 1) != 0};
}

bool is_plain_word(const Type& type) { return type.kind == Type::Kind::Scalar && type.width == 32 && !type.is_float; }

/// Replaces a part of a word. A word has one set of marks for all its bytes, and one error for both its halves.
Cell with_part(const Cell& word, const Cell& part, uint32_t mask) {
  Cell made{(word.bits & ~mask) | part.bits, word.marks | part.marks};
  const auto fits = [](const Cell& cell) {
    return cell.holds == Holds::Halves || !has_any(cell.marks, Marks::Inexact);
  };
  if (std::popcount(mask) != 16 || !fits(word) || !fits(part) || !has_any(made.marks, Marks::Inexact))
    return made;
  made.holds = Holds::Halves;
  made.terms = std::max<uint8_t>(word.terms, part.terms) & max_terms;
  made.mass = std::max(word.mass, part.mass);
  made.error = std::max(word.error, part.error);
  return made;
}

} // namespace

/// A pointer out of bounds is an error only when it is used, since an optimizer may compute one early.
void Lane::access_chain(const Instruction& instruction) {
  const auto base = cells(instruction.operands[0]);
  Cell region = base[0];
  const bool in_buffer = region.bits >= first_buffer;
  Marks marks = base[1].marks | base[2].marks;
  Place place = place_in(base);
  const Type* type = layout_.slot(instruction.operands[0]).type->element;
  for (const Id operand : instruction.operands.subspan(1)) {
    const Scalar index = values_.read(operand);
    const uint64_t bound = type->kind == Type::Kind::Struct ? type->members.size()
                           : type->count != 0               ? type->count
                           : in_buffer                      ? beyond_all
                                                            : 0;
    const uint32_t position = index.bits < bound ? static_cast<uint32_t>(index.bits) : 0;
    const Type::Member part = type->part(position);
    if (in_buffer && type->is_of_buffers)
      region.bits += region.bits != out_of_bounds ? position : 0;
    else if (in_buffer)
      place = type->place_of(position, place);
    else
      place.byte += part.offset;
    if (index.bits >= bound || place.byte >= beyond_all)
      region.bits = out_of_bounds;
    marks |= index.marks;
    type = part.type;
  }
  const auto result = cells(instruction.result);
  result[0] = region;
  result[1] = {static_cast<uint32_t>(place.byte), marks};
  result[2] = {(place.matrix_stride << 1) | (place.row_major ? 1 : 0)};
}

void Lane::array_length(const Instruction& instruction) {
  const auto pointer = follow(instruction.operands[0]);
  const Type& block = *layout_.slot(instruction.operands[0]).type->element;
  if (pointer[0].bits < first_buffer || pointer[0].bits - first_buffer >= machine_.buffers.size())
    return stop(Reason::Fault, "an access is out of bounds");
  const uint64_t bytes = machine_.buffers[pointer[0].bits - first_buffer].size() * 4;
  const uint64_t start = block.place_of(instruction.operands[1], place_in(pointer)).byte;
  const uint32_t stride = std::max(block.part(instruction.operands[1]).type->array_stride, 1U);
  values_.write(layout_.slot(instruction.result), 0, {(bytes - std::min(start, bytes)) / stride});
}

std::span<const Cell> Lane::follow(Id pointer) {
  const auto address = cells(pointer);
  if (const Marks marks = address[0].marks | address[1].marks | address[2].marks; marks != Marks::None)
    use_as_address(marks);
  return address;
}

std::span<Cell> Lane::words_at(uint32_t region, uint64_t first, size_t count, const Access& access,
                               std::span<const Cell> stored) {
  std::span<Cell> all;
  if (region == lane_region)
    all = cells_;
  else if (region == group_region)
    all = machine_.group_cells;
  else if (region >= first_buffer && region - first_buffer < machine_.buffers.size())
    all = machine_.buffers[region - first_buffer];
  if (first + count > all.size()) {
    if (region >= first_buffer && !all.empty() && !machine_.evaluation.stop)
      machine_.evaluation.overrun = {layout_.buffers[region - first_buffer].binding, first + count - 1};
    stop(Reason::Fault, "an access is out of bounds");
    return {};
  }
  const std::span<Cell> words = all.subspan(first, count);
  if (region >= first_buffer && count != 0) {
    if (machine_.dispatch.on_read && access.opcode != spv::Op::OpStore)
      machine_.dispatch.on_read(layout_.buffers[region - first_buffer].binding, first);
    uint64_t& used = machine_.words_used[region - first_buffer];
    used = std::max(used, first + count);
  }
  if (machine_.dispatch.finds_races && region != lane_region)
    watch(region == group_region ? group_memory : buffer_memory, words, access, stored);
  return words;
}

std::span<Cell> Lane::words_of_scalar(uint32_t region, const Type& scalar, uint64_t byte, Access access,
                                      std::span<const Cell> stored) {
  const uint32_t in_one_word = std::min(scalar.scalar_bytes(), 4U);
  if (byte % in_one_word != 0) {
    stop(Reason::Unsupported, "the evaluator lacks accesses that are not aligned");
    return {};
  }
  access.bytes = static_cast<uint8_t>(ones(in_one_word) << (byte % 4));
  return words_at(region, byte / 4, scalar.cells, access, stored);
}

void Lane::load(Id pointer, std::span<Cell> value) {
  const auto address = follow(pointer);
  const uint32_t region = address[0].bits;
  const uint32_t offset = address[1].bits;
  const Type& type = *layout_.slot(pointer).type->element;
  if (region < first_buffer || (is_plain_word(type) && offset % 4 == 0)) {
    std::ranges::copy(words_at(region, region < first_buffer ? offset : offset / 4, value.size(), reading),
                      value.begin());
    return;
  }
  if (type.is_of_buffers)
    return stop(Reason::Unsupported, "the evaluator lacks loads of whole arrays of buffers");
  for_each_scalar(type, place_in(address), 0, [&](const Type& scalar, uint32_t cell, uint64_t byte) {
    const auto words = words_of_scalar(region, scalar, byte, reading);
    std::ranges::copy(words, value.begin() + cell);
    if (scalar.width >= 32 || words.empty())
      return;
    value[cell].bits = static_cast<uint32_t>((words[0].bits >> (byte % 4 * 8)) & ones(scalar.width));
    if (scalar.width != 16 || words[0].holds != Holds::Halves)
      value[cell] = {value[cell].bits, words[0].marks};
  });
}

void Lane::store(Id pointer, std::span<const Cell> value) {
  const auto address = follow(pointer);
  const uint32_t region = address[0].bits;
  const uint32_t offset = address[1].bits;
  const Type& type = *layout_.slot(pointer).type->element;
  if (region >= first_buffer && is_discarded_)
    return;
  if (region >= first_buffer && std::ranges::any_of(value, is_undefined, &Cell::marks))
    depend_on(Marks::Undefined, "is stored in a buffer");
  if (region < first_buffer || (is_plain_word(type) && offset % 4 == 0)) {
    const auto words = words_at(region, region < first_buffer ? offset : offset / 4, value.size(), writing, value);
    std::copy_n(value.begin(), words.size(), words.begin());
    return;
  }
  for_each_scalar(type, place_in(address), 0, [&](const Type& scalar, uint32_t cell, uint64_t byte) {
    store_scalar(region, scalar, byte, &value[cell]);
  });
}

void Lane::store_scalar(uint32_t region, const Type& scalar, uint64_t byte, const Cell* value) {
  Scalar whole = read_scalar(value, scalar.width);
  if (scalar.is_float)
    whole.marks |= marks_of_copy(scalar.width, whole.bits);
  std::array stored{value[0], value[scalar.cells - 1]};
  stored[0].marks = stored[1].marks = whole.marks;
  const uint64_t shift = byte % 4 * 8;
  if (scalar.width < 32)
    stored[0].bits = static_cast<uint32_t>(whole.bits << shift);
  const auto words = words_of_scalar(region, scalar, byte, writing, std::span(stored).first(scalar.cells));
  if (scalar.width >= 32)
    std::copy_n(stored.begin(), words.size(), words.begin());
  else if (!words.empty())
    words[0] = with_part(words[0], stored[0], static_cast<uint32_t>(ones(scalar.width) << shift));
}

} // namespace ravel::spirv::evaluator
