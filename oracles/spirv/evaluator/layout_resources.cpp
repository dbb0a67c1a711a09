#include "oracles/spirv/evaluator/layout.h"
#include "support/hash.h"

#include <algorithm>

namespace ravel::spirv::evaluator {
namespace {

using spv::Decoration;
using Use = Resource::Use;

constexpr uint32_t location_words = Binding::words_per_lane;
/// No device has more cells of inputs or outputs than this.
constexpr uint32_t max_port_cells = 1024;

std::unexpected<Error> too_many_descriptors() { return error("an array has more descriptors than the evaluator has"); }

} // namespace

Binding Layout::binding_of(Id variable) const {
  return {decoration(variable, Decoration::DescriptorSet).value_or(0),
          decoration(variable, Decoration::Binding).value_or(0)};
}

uint32_t Layout::add_buffer(const Buffer& buffer) {
  const auto position =
      static_cast<uint32_t>(std::ranges::find(buffers, buffer.binding, &Buffer::binding) - buffers.begin());
  if (position == buffers.size())
    buffers.push_back(buffer);
  return position;
}

Result<uint32_t> Layout::add_buffers(Id variable, spv::StorageClass storage) {
  const Type& whole = *slot(variable).type->element;
  const Type& block = whole.is_of_buffers ? *whole.element : whole;
  if (block.kind != Type::Kind::Struct)
    return error("the evaluator lacks buffers that are not blocks");
  if (storage == spv::StorageClass::PushConstant)
    return first_buffer + add_buffer({push_constants, Use::PushConstants, &block});
  const uint32_t count = whole.is_of_buffers ? whole.count : 1;
  if (count > max_descriptors)
    return too_many_descriptors();

  Id block_id = module_->definition(module_->definition(variable)->type)->operands[1];
  if (whole.is_of_buffers)
    block_id = module_->definition(block_id)->operands[0];
  const Use use = storage == spv::StorageClass::Uniform && !decoration(block_id, Decoration::BufferBlock)
                      ? Use::UniformBuffer
                      : Use::StorageBuffer;
  Binding binding = binding_of(variable);
  if (!binding.is_descriptor())
    return error("no device has such a descriptor set");
  const uint32_t first = add_buffer({binding, use, &block});
  for (; binding.element < count; ++binding.element)
    if (const uint32_t position = add_buffer({binding, use, &block});
        position != first + binding.element || buffers[position].use != use)
      return error("two variables share a binding, and do not fit one descriptor");
  return first_buffer + first;
}

Result<> Layout::add_handles(Id variable, uint32_t offset) {
  const Type& whole = *slot(variable).type->element;
  const bool is_array = whole.kind == Type::Kind::Array;
  const Type& type = is_array ? *whole.element : whole;
  if (type.kind != Type::Kind::Other || type.cells != handle_cells)
    return error("the evaluator lacks uniform constants other than images and samplers");
  if (type.image.is_storage && whole.count > max_descriptors)
    return too_many_descriptors();
  for (Binding binding = binding_of(variable); binding.element < (is_array ? whole.count : 1); ++binding.element) {
    images.push_back(binding);
    const auto hash = static_cast<uint32_t>(hash_combine(hash_combine(binding.set, binding.binding), binding.element));
    const uint32_t region = type.image.is_storage ? first_buffer + add_buffer({binding, Use::Image, &type}) : 0;
    Cell* const handle = &lane_cells[offset + (binding.element * handle_cells)];
    const bool is_image = type.element != nullptr;
    handle[0] = {region};
    handle[1] = {is_image ? hash : 0};
    handle[2] = {is_image ? 0 : hash};
  }
  return {};
}

void Layout::add_ports(const Type& type, uint32_t offset, Binding where, uint32_t& next) {
  const bool is_builtin = where.set == Binding::builtin_outputs;
  if (type.kind == Type::Kind::Scalar) {
    (is_builtin ? where.element : where.binding) = next / location_words;
    const bool is_input = where.set == Binding::inputs;
    const uint32_t buffer = add_buffer({where, is_input ? Use::Input : Use::Output, nullptr});
    (is_input ? input_ports : output_ports).push_back({buffer, next % location_words, offset, &type});
    next += type.cells;
    return;
  }
  const uint32_t component = next % location_words;
  for (uint32_t n = 0; n < (type.kind == Type::Kind::Struct ? type.members.size() : type.count); ++n) {
    // Each element, column and member starts a location.
    if (n != 0 && type.kind != Type::Kind::Vector && !is_builtin)
      next = ((next + location_words - 1) / location_words * location_words) + component;
    add_ports(*type.part(n).type, offset + type.part(n).offset, where, next);
  }
}

Result<> Layout::add_ports(Id variable, uint32_t offset, bool is_output) {
  if (std::ranges::count(listed_, variable) == 0)
    return {};
  const Type& type = *slot(variable).type->element;
  if (type.cells > max_port_cells)
    return too_large();
  uint32_t next = 0;
  // The decorations of the variable, or of one member of its block, say where a value goes.
  const auto add = [&](const Type& value, uint32_t cell, Id decorated, uint32_t member) {
    if (const auto builtin = decoration(decorated, Decoration::BuiltIn, member)) {
      uint32_t start = 0;
      if (is_output)
        add_ports(value, cell, {Binding::builtin_outputs, *builtin}, start);
      else
        builtins.emplace_back(spv::BuiltIn{*builtin}, cell);
      return;
    }
    next = (decoration(decorated, Decoration::Location, member).value_or((next + location_words - 1) / location_words) *
            location_words) +
           decoration(decorated, Decoration::Component, member).value_or(0);
    // A double never straddles two locations in a valid module.
    next -= value.width == 64 ? next % 2 : 0;
    add_ports(value, cell,
              {is_output ? Binding::outputs : Binding::inputs, 0, decoration(variable, Decoration::Index).value_or(0)},
              next);
  };
  if (type.kind != Type::Kind::Struct) {
    add(type, offset, variable, UINT32_MAX);
    return {};
  }
  next = decoration(variable, Decoration::Location).value_or(0) * location_words;
  const Id block = module_->definition(module_->definition(variable)->type)->operands[1];
  for (uint32_t n = 0; n < type.members.size(); ++n)
    add(*type.members[n].type, offset + type.members[n].offset, block, n);
  return {};
}

} // namespace ravel::spirv::evaluator
