#include "oracles/vulkan/device/choose.h"

#include "support/text.h"

namespace ravel::vulkan {

Result<size_t> choose_device(std::span<const Candidate> candidates, const std::string& part) {
  if (candidates.empty())
    return error("Vulkan has no device that can compute; on Debian, install mesa-vulkan-drivers");
  std::optional<size_t> best;
  std::vector<std::string> versions;
  for (size_t n = 0; n < candidates.size(); ++n) {
    const Candidate& candidate = candidates[n];
    versions.push_back(candidate.version);
    if (lower_case(candidate.version + ' ' + candidate.name).contains(lower_case(part)) &&
        (!best || candidate.type < candidates[*best].type))
      best = n;
  }
  if (!best)
    return error("no Vulkan device has '{}' in its name; the devices are: {}", part, join(versions, "; "));
  return *best;
}

} // namespace ravel::vulkan
