#include "oracles/vulkan/device/choose.h"

#include <gtest/gtest.h>

namespace ravel::vulkan {
namespace {

TEST(ChooseDevice, PrefersARealGpuUnlessAnotherIsNamed) {
  using enum Candidate::Type;
  const Candidate devices[] = {
      {"lavapipe Mesa 25.0", "llvmpipe", Software}, {"anv 25.0", "Iris", Integrated}, {"radv 25.0", "Navi", Discrete}};
  EXPECT_EQ(choose_device(devices, "").value(), 2U);
  EXPECT_EQ(choose_device(std::span(devices).first(2), "").value(), 1U);
  EXPECT_EQ(choose_device(devices, "LLVMpipe").value(), 0U);
  EXPECT_FALSE(choose_device(devices, "adreno"));
}

} // namespace
} // namespace ravel::vulkan
