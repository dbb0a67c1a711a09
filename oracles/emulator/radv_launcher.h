#pragma once

// How RADV starts a compute shader whose resources are buffers and push constants. Mesa's
// `radv_shader_args.c` gives the order of the registers.

#include "oracles/emulator/setup.h"

#include <map>

namespace ravel::amdgpu {

/// Where to put a binding's buffer. Each buffer crosses a 4 GiB line, and has the two top bits of an address clear.
constexpr uint64_t binding_address(size_t position) { return buffer_address(position) & low_bits(46); }

/// What a shader's first SGPRs hold, in this order. RADV leaves out what the shader does not read.
struct ShaderInputs {
  enum class GroupCount : uint8_t { Absent, ByAddress, ByValue };

  /// Whether the shader is given the base of scratch. The wave's offset into scratch then comes last, unless the
  /// hardware finds that itself.
  bool scratch_base = false;
  /// A bit for each descriptor set whose address it is given.
  uint32_t sets = 0;
  bool push_address = false;
  /// A bit for each word of the push constants that has an SGPR.
  uint64_t push_words = 0;
  GroupCount group_count = GroupCount::Absent;
  std::array<bool, 3> group_id{};
  bool group_info = false;

  /// How many SGPRs these inputs take.
  uint32_t registers(const Chip& chip) const;
};

struct Descriptors {
  /// For each set, the positions among the dispatch's buffers of its descriptors, by binding and element.
  std::map<uint32_t, std::vector<size_t>> sets{{0, {0, 1}}};
  std::vector<uint32_t> push_constants;
};

class RadvLauncher final : public Launcher {
public:
  explicit RadvLauncher(const ShaderInputs& inputs, Descriptors descriptors = {})
      : inputs_(inputs), descriptors_(std::move(descriptors)) {}
  void prepare(Device& device) const override;
  void start(Wave& wave, uint32_t count) const override;

private:
  ShaderInputs inputs_;
  Descriptors descriptors_;
};

} // namespace ravel::amdgpu
