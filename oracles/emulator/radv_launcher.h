#pragma once

// How RADV starts a compute shader whose storage buffers are the bindings of set 0, in order. Mesa's
// `radv_shader_args.c` gives the order of the registers.

#include "oracles/emulator/setup.h"

namespace ravel::amdgpu {

/// Where to put a binding's buffer. Each crosses a 4 GiB line, and has the two top bits of an address clear.
constexpr uint64_t binding_address(size_t position) { return buffer_address(position) & low_bits(46); }

/// What a shader's first SGPRs hold, in this order. RADV leaves out what the shader does not read.
struct ShaderInputs {
  enum class GroupCount : uint8_t { Absent, ByAddress, ByValue };

  /// The wave's offset into scratch then comes last, unless the hardware finds that itself.
  bool scratch_base = false;
  bool descriptor_set = false;
  GroupCount group_count = GroupCount::Absent;
  std::array<bool, 3> group_id{};
  bool group_info = false;

  /// How many SGPRs they take.
  uint32_t registers(const Chip& chip) const;
};

class RadvLauncher final : public Launcher {
public:
  explicit RadvLauncher(const ShaderInputs& inputs) : inputs_(inputs) {}
  void prepare(Device& device) const override;
  void start(Wave& wave, uint32_t count) const override;

private:
  ShaderInputs inputs_;
};

} // namespace ravel::amdgpu
