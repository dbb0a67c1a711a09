#pragma once

#include "support/result.h"

#include <cstdint>
#include <span>
#include <string>

namespace ravel::vulkan {

/// A device that can compute.
struct Candidate {
  /// The types of device, the most wanted first.
  enum class Type : uint8_t { Discrete, Integrated, Other, Software };

  std::string version;
  std::string name;
  Type type = Type::Other;
};

/// The position of the most wanted device that has `part` in its name or version, ignoring upper and lower case.
Result<size_t> choose_device(std::span<const Candidate> candidates, const std::string& part);

} // namespace ravel::vulkan
