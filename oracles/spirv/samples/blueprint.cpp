#include "oracles/spirv/samples/blueprint.h"

#include <algorithm>
#include <cstring>

namespace ravel::spirv {
namespace {

using search::Style;
using Use = Resource::Use;

constexpr uint64_t max_buffer_bytes = 1 << 20;
/// A field with more copies is data, and one with fewer is an argument.
constexpr uint64_t max_argument_copies = 16;
constexpr uint64_t usual_elements = 1024;

uint32_t bytes_of(const Field& field) { return std::max(field.width / 8, 1U); }
bool is_open(const Field& field) { return !field.repeats.empty() && field.repeats[0].count == 0; }

/// The number of copies of a field: in all, or in each element if it is in a runtime array.
uint64_t copies_of(const Field& field) {
  uint64_t copies = 1;
  for (const Field::Repeat& repeat : field.repeats)
    copies = std::min(copies * std::max(repeat.count, 1U), max_buffer_bytes);
  return copies;
}

uint64_t byte_of(const Field& field, uint64_t copy) {
  uint64_t byte = field.byte;
  for (size_t n = field.repeats.size(); n-- > 0;) {
    const auto [count, stride] = field.repeats[n];
    byte += (count == 0 ? copy : copy % count) * stride;
    copy /= std::max(count, 1U);
  }
  return byte;
}

std::optional<uint64_t> copy_at(const Field& field, uint64_t byte) {
  if (byte < field.byte)
    return std::nullopt;
  byte -= field.byte;
  uint64_t copy = 0;
  for (const auto [count, stride] : field.repeats) {
    const uint64_t position = byte / std::max(stride, 1U);
    if (count != 0 && position >= count)
      return std::nullopt;
    copy = (copy * count) + position;
    byte -= position * stride;
  }
  return byte == 0 ? std::optional(copy) : std::nullopt;
}

/// Whether a field's copies fill a buffer, with nothing between them.
bool fills_buffer(const Resource& resource, const Field& field) {
  return resource.fields.size() == 1 && field.byte == 0 &&
         copies_of(field) * bytes_of(field) == (is_open(field) ? resource.stride : resource.fixed_bytes);
}

/// Vulkan promises nothing of infinities and NaNs, and little of floats near overflow, so floats stay ordinary.
search::Value tamed(search::Value value) {
  if (value.layout[0].is_float && value.style > Style::Ordinary)
    value.style = value.style == Style::Mixed ? Style::Ordinary : Style::Fractions;
  return value;
}

/// Writes a field's copies into a buffer's words, and cuts the value down to just the copies that the words have room
/// for.
void scatter(search::Value& value, const Field& field, std::vector<uint32_t>& words) {
  const uint32_t size = bytes_of(field);
  const uint64_t room = words.size() * 4;
  const uint64_t elements = is_open(field) ? (room / std::max(field.repeats[0].stride, 1U)) + 1 : 1;
  value.size = static_cast<uint32_t>(std::min(elements * copies_of(field) * size, room));
  std::erase_if(value.words, [&](const auto& word) { return uint64_t{4} * word.first >= value.size; });
  const std::vector<uint8_t> bytes = value.bytes();
  for (uint64_t copy = 0; (copy + 1) * size <= bytes.size(); ++copy)
    if (const uint64_t byte = byte_of(field, copy); byte + size <= room)
      std::memcpy(reinterpret_cast<char*>(words.data()) + byte, &bytes[copy * size], size);
}

} // namespace

Blueprint::Blueprint(const Interface& interface, const Given& given, ir::Dimensions group_count, bool is_measured)
    : interface_(interface), given_(given), launch_{interface.group_size, group_count}, is_measured_(is_measured) {
  for (const Resource& resource : interface.resources)
    for (const Field& field : resource.fields) {
      if (given.buffers.contains(resource.binding))
        continue;
      const uint64_t bytes = copies_of(field) * bytes_of(field);
      const auto size_for = [&](uint64_t elements) {
        return static_cast<uint32_t>(std::min(is_open(field) ? elements * bytes : bytes, max_buffer_bytes));
      };
      parts_.push_back({&resource, &field});
      slots_.push_back(
          {.shape = {{{static_cast<uint8_t>(bytes_of(field)), field.is_float}}, size_for(first_elements(resource))},
           .is_buffer = is_open(field) || copies_of(field) > max_argument_copies,
           .max_size = size_for(max_buffer_bytes / std::max(resource.stride, 1U))});
    }
}

uint64_t Blueprint::first_elements(const Resource& resource) const {
  constexpr uint64_t idle_lanes = 3;
  const uint64_t lanes = launch_.lanes();
  if (resource.use == Use::Input || resource.use == Use::Output)
    return lanes;
  if (resource.use == Use::Image || !is_measured_)
    return usual_elements;
  // A shader that asks for an array's length usually tests its lane against it, so some lanes lie beyond the end. If
  // the shader does not, the buffer grows.
  return lanes > 4 * idle_lanes ? lanes - idle_lanes : lanes + idle_lanes;
}

uint64_t Blueprint::words_of(const Resource& resource, const search::Input& input) const {
  uint64_t elements = resource.fields.empty() ? first_elements(resource) : 1;
  for (size_t n = 0; n < parts_.size(); ++n)
    if (const Field& field = *parts_[n].field; parts_[n].resource == &resource && is_open(field))
      elements = std::max(elements, input[n].size / (copies_of(field) * bytes_of(field)));
  return std::max<uint64_t>((std::min(resource.fixed_bytes + (elements * resource.stride), max_buffer_bytes) + 3) / 4,
                            1);
}

MadeRun Blueprint::make(const search::Input& input, const std::map<Binding, uint64_t>& words_used) const {
  MadeRun made{{launch_.group_count}};
  std::map<Binding, std::vector<uint32_t>> buffers = given_.buffers;
  for (const Resource& resource : interface_.resources) {
    const auto [entry, is_new] = buffers.try_emplace(resource.binding);
    if (!is_new)
      continue;
    uint64_t words = words_of(resource, input);
    if (const auto used = words_used.find(resource.binding);
        used != words_used.end() && resource.use == Use::StorageBuffer && !is_measured_)
      words = std::min(words, std::max((used->second + 4) / 4 * 4, (resource.fixed_bytes + 3) / 4));
    entry->second.resize(words);
  }
  for (size_t n = 0; n < parts_.size(); ++n) {
    const auto [resource, field] = parts_[n];
    std::vector<uint32_t>& words = buffers.at(resource->binding);
    search::Value value = tamed(input[n]);
    scatter(value, *field, words);
    if (fills_buffer(*resource, *field) && value.size == 4 * words.size() && value.size % bytes_of(*field) == 0 &&
        words.size() > max_argument_copies && value.style != Style::Zeros)
      made.spellings[resource->binding] = search::value_text(value);
  }
  for (auto& [binding, words] : buffers) {
    made.run.bindings.push_back(binding);
    made.run.buffers.push_back(std::move(words));
  }
  return made;
}

std::optional<search::Read> Blueprint::read_at(Binding binding, uint64_t word) const {
  for (uint32_t n = 0; n < parts_.size(); ++n)
    if (const auto [resource, field] = parts_[n]; resource->binding == binding)
      if (const auto copy = copy_at(*field, 4 * word))
        return search::Read{n, static_cast<uint32_t>(*copy * bytes_of(*field)), slots_[n].shape.layout[0]};
  return std::nullopt;
}

std::optional<search::Read> Blueprint::element_at(Binding binding, uint64_t word) const {
  for (uint32_t n = 0; n < parts_.size(); ++n) {
    const auto [resource, field] = parts_[n];
    if (resource->binding != binding || !is_open(*field) || resource->stride == 0 || 4 * word < resource->fixed_bytes ||
        4 * word >= max_buffer_bytes)
      continue;
    const uint64_t element = ((4 * word) - resource->fixed_bytes) / resource->stride;
    return search::Read{n, static_cast<uint32_t>((((element + 1) * copies_of(*field)) - 1) * bytes_of(*field)),
                        slots_[n].shape.layout[0]};
  }
  return std::nullopt;
}

} // namespace ravel::spirv
