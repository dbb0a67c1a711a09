#include "oracles/amdgpu/passing.h"

#include "oracles/emulator/abi/launch_fields.h"
#include "oracles/emulator/wave.h"

#include <cstring>

namespace ravel::amdgpu {
namespace {

using llvm_ir::buffer_alignment;
using llvm_ir::Parameter;

/// The size of LDS that every chip has. A pointer just past the last buffer must still lie within it.
constexpr uint64_t local_memory_bytes = 65'536;
/// The last word of a descriptor for plain words, with no index and no swizzle.
constexpr uint64_t raw_buffer_flags = 0x3102'7000;

size_t padded(size_t size) { return (size + buffer_alignment - 1) / buffer_alignment * buffer_alignment; }

} // namespace

void pass_arguments(Dispatch& dispatch, const llvm_ir::Signature& signature, std::span<const llvm_ir::Bytes> values) {
  dispatch.arguments.assign(signature.argument_bytes, '\0');
  dispatch.dynamic_local_bytes = signature.has_dynamic_lds ? dynamic_lds_bytes : 0;
  // The kernel's own LDS starts at 0, so the buffers are laid from the top down, with gaps between them.
  uint64_t local_start = local_memory_bytes;
  for (size_t n = 0; n < values.size(); ++n) {
    const Parameter& parameter = signature.parameters[n];
    char* place = dispatch.arguments.data() + parameter.offset;
    Buffer& buffer = dispatch.buffers.emplace_back(Buffer{.address = buffer_address(n) & ~(buffer_alignment - 1)});
    if (parameter.kind != Parameter::Kind::Pointer) {
      std::ranges::copy(stored_value(parameter, values[n]), place);
      continue;
    }
    buffer.bytes.assign(values[n].begin(), values[n].end());
    buffer.bytes.resize(padded(buffer.bytes.size()), buffer_padding);
    if (parameter.is_local()) {
      local_start -= std::min(local_start, buffer.bytes.size() + buffer_alignment);
      buffer.address = shared_aperture + local_start;
    }
    // A pointer takes the first 4 or 8 bytes of these words, and a descriptor takes all 16.
    const uint64_t words[] = {buffer.address, values[n].size() | (raw_buffer_flags << 32)};
    std::memcpy(place, words, parameter.bytes);
  }
}

} // namespace ravel::amdgpu
