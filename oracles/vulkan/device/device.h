#pragma once

#include "ir/limits.h"
#include "oracles/spirv/evaluator/interface.h"
#include "oracles/spirv/evaluator/judge.h"

#include <memory>

namespace ravel::vulkan {

struct DeviceChoice {
  /// A driver's manifest. It is empty for the system's drivers.
  std::string icd;
  /// Part of the device's name or version, ignoring upper and lower case. If empty, a GPU is preferred to a software
  /// device.
  std::string name;
  /// Whether to run under the Khronos validation layer. Any message from it makes a check `internal`.
  bool validation = false;
};

/// Beyond these limits a driver gives wrong results and no error. 0 stands for no limit.
struct SilentLimits {
  uint32_t nesting = 0;
  /// The number of iterations that all the loops of a subgroup share.
  uint32_t loop_iterations = 0;
};

struct DeviceInfo {
  /// The driver and its version, as in `lavapipe Mesa 22.3.6 (LLVM 15.0.6)`.
  std::string version;
  oracles::Release release;
  /// The x of the newest SPIR-V 1.x that it takes.
  uint32_t spirv_minor_version = 0;
  /// The optional SPIR-V capabilities that are enabled.
  std::vector<uint32_t> capabilities;
  uint32_t subgroup_size = 1;
  /// Whether it has all the subgroup operations that cases use, in full subgroups of that size.
  bool has_waves = false;
  /// Whether it has maximal reconvergence.
  bool reconverges = false;
  uint32_t group_lanes = 0;
  ir::Dimensions group_size{};
  ir::Dimensions group_count{};
  size_t buffer_bytes = 0;
  size_t uniform_bytes = 0;
  uint32_t push_bytes = 0;
  uint32_t shared_bytes = 0;
  uint32_t sets = 0;
  uint32_t storage_buffers = 0;
  uint32_t uniform_buffers = 0;
  SilentLimits silent;
};

/// What a run's buffers hold in the end.
using Contents = std::vector<std::vector<uint32_t>>;

/// A Vulkan device that runs compute shaders whose resources are buffers and push constants.
class Device {
public:
  /// The error lists the devices that there are.
  static Result<std::unique_ptr<Device>> open(const DeviceChoice& choice);
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  /// Compiles one pipeline, and dispatches it for each run, which has all its resources. A lost device is a fault, and
  /// the next run gets a new one. It waits for as long as the driver takes: only a watchdog on the process can stop a
  /// software driver's threads.
  virtual oracles::OrOutcome<std::vector<Contents>>
  run(std::span<const uint32_t> module, const spirv::Interface& interface, std::span<const spirv::ShaderRun> runs) = 0;
};

} // namespace ravel::vulkan
