#include "oracles/spirv/evaluator/interface.h"

#include "oracles/spirv/evaluator/layout.h"
#include "pipeline/spirv/emitter/emit.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using evaluator::Place;
using evaluator::Type;

/// Adds the fields of a value, and returns the byte after its last. A runtime array counts as empty.
uint64_t add_fields(Resource& resource, const Type& type, Place place, std::vector<Field::Repeat> repeats) {
  if (type.kind == Type::Kind::Scalar) {
    std::ranges::stable_sort(repeats, std::greater{}, &Field::Repeat::stride);
    resource.fields.push_back({place.byte, type.width, type.is_float, std::move(repeats)});
    return place.byte + type.scalar_bytes();
  }
  uint64_t end = place.byte;
  if (type.kind == Type::Kind::Struct || (type.kind == Type::Kind::Vector && repeats.empty() && !type.is_float)) {
    for (uint32_t n = 0; n < (type.kind == Type::Kind::Struct ? type.members.size() : type.count); ++n)
      end = std::max(end, add_fields(resource, *type.part(n).type, type.place_of(n, place), repeats));
  } else if (type.kind != Type::Kind::Other) {
    const auto stride = static_cast<uint32_t>(type.place_of(1, place).byte - place.byte);
    repeats.push_back({type.count, stride});
    const uint64_t first_end = add_fields(resource, *type.element, place, std::move(repeats));
    if (type.count == 0)
      resource.stride = stride;
    else
      end = first_end + (uint64_t{type.count - 1} * stride);
  }
  return end;
}

/// Describes a storage image, which has four scalars for each texel.
void add_texels(Resource& resource, const Type& scalar) {
  resource.stride = 4 * evaluator::texel_words;
  resource.fields.push_back({0, 32, scalar.is_float, {{0, resource.stride}, {evaluator::texel_words, 4}}});
}

} // namespace

const Resource* Interface::find(Binding binding) const {
  const auto found = std::ranges::find(resources, binding, &Resource::binding);
  return found == resources.end() ? nullptr : &*found;
}

Result<Interface> interface_of(const Module& module) {
  RAVEL_LET(layout, evaluator::Layout::make(module, 0));
  Interface interface{layout.model, layout.entry_name, layout.group_size, layout.shared_bytes};
  interface.images = layout.images;
  for (const evaluator::Layout::Buffer& buffer : layout.buffers) {
    Resource& resource = interface.resources.emplace_back(Resource{buffer.binding, buffer.use});
    if (buffer.use == Resource::Use::Image)
      add_texels(resource, *buffer.type->element);
    else if (buffer.type != nullptr)
      resource.fixed_bytes = add_fields(resource, *buffer.type, {}, {});
    else
      resource.stride = 4 * Binding::words_per_lane;
  }
  for (const evaluator::Layout::Port& port : layout.input_ports) {
    Resource& resource = interface.resources[port.buffer];
    resource.fields.push_back(
        {uint64_t{4} * port.word, port.scalar->width, port.scalar->is_float, {{0, resource.stride}}});
  }
  std::ranges::sort(interface.resources, {}, &Resource::binding);
  return interface;
}

Interface case_interface() { return {.resources = {{{0, input_binding}}, {{0, trace_binding}}}}; }

} // namespace ravel::spirv
