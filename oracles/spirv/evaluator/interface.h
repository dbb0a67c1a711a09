#pragma once

#include "ir/case.h"
#include "oracles/spirv/evaluator/binding.h"
#include "pipeline/spirv/validator/module.h"

// What a host must know of a shader in order to run it.

namespace ravel::spirv {

/// A scalar member of a resource, with all its copies in the arrays, matrices and vectors round it. But each component
/// of a lone vector of integers is a field, since those are often sizes.
struct Field {
  struct Repeat {
    /// The number of copies, or 0 for as many as there is room for.
    uint32_t count = 0;
    uint32_t stride = 0;
  };

  uint64_t byte = 0;
  uint32_t width = 32;
  bool is_float = false;
  /// The longest stride comes first.
  std::vector<Repeat> repeats;
};

struct Resource {
  /// An image here is a storage image, which is memory with four words for each texel.
  enum class Use : uint8_t { StorageBuffer, UniformBuffer, PushConstants, Image, Input, Output };

  Binding binding;
  Use use = Use::StorageBuffer;
  /// The bytes before its runtime array, and those of each element of that. The second number is 0 if it has no runtime
  /// array.
  uint64_t fixed_bytes = 0;
  uint32_t stride = 0;
  std::vector<Field> fields;

  bool is_buffer() const { return use == Use::StorageBuffer || use == Use::UniformBuffer; }
};

struct Interface {
  spv::ExecutionModel model = spv::ExecutionModel::GLCompute;
  std::string entry_point = "main";
  /// A vertex is a group by itself, and fragments come in quads.
  ir::Dimensions group_size{1, 1, 1};
  /// The size of workgroup memory, without padding.
  uint64_t shared_bytes = 0;
  /// The resources, in the order of their bindings.
  std::vector<Resource> resources;
  /// The binding of each image and sampler, in any order.
  std::vector<Binding> images;

  bool is_compute() const { return model == spv::ExecutionModel::GLCompute; }
  /// The resource with this binding, or null.
  const Resource* find(Binding binding) const;
};

/// The interface of the entry point that the evaluator runs in a valid module. The error says what the evaluator lacks.
Result<Interface> interface_of(const Module& module);
/// The interface of a case's module, whose group size is left out.
Interface case_interface();

} // namespace ravel::spirv
