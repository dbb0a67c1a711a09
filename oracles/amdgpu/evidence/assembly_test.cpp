#include "oracles/amdgpu/evidence/assembly.h"
#include "support/replace.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace ravel::amdgpu {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// A listing whose instruction number n moves the constant n.
std::string counting(size_t instructions) {
  std::string code = "kernel:\n";
  for (size_t n = 0; n < instructions; ++n)
    code += fmt::format("  s_mov_b32 s1, {}\n", n);
  return code;
}

TEST(Assembly, ALongListingIsShownOnlyRoundItsSites) {
  const std::string wrong = counting(100);
  const std::string right = replace_all(replace_all(wrong, ", 52\n", ", -1\n"), ", 90\n", ", -2\n");
  const std::array sites{Site{"kernel", 50}};
  const std::string shown = code_round(wrong, sites);
  EXPECT_THAT(shown, ::testing::StartsWith("...\n   s_mov_b32 s1, 40\n"));
  EXPECT_THAT(shown, HasSubstr("=> s_mov_b32 s1, 50\n"));
  EXPECT_THAT(shown, ::testing::EndsWith(", 60\n...\n"));
  const std::string hunks = hunks_round(unified_diff(wrong, right, 1), wrong, sites);
  EXPECT_THAT(hunks, HasSubstr("+  s_mov_b32 s1, -1\n"));
  EXPECT_THAT(hunks, Not(HasSubstr(", -2")));
}

TEST(Assembly, ChecksRejectOnlyWhatNoRightListingHas) {
  const std::string wrong = counting(5);
  const std::array sites{Site{"kernel", 2}};
  const std::string renamed = replace_all(wrong, "s1", "s2");
  EXPECT_THAT(rejecting_checks(wrong, sites, std::array{replace_all(renamed, ", 3\n", ", 9\n")}),
              HasSubstr("CHECK-NOT: s_mov_b32 s{{[0-9]+}}, 2{{[[:space:]]+}}s_mov_b32 s{{[0-9]+}}, 3\n"));
  EXPECT_THAT(rejecting_checks(wrong, sites, std::array{renamed}), HasSubstr("CHECK-NOT: s_mov_b32 s1, 1{{"));
  EXPECT_EQ(rejecting_checks(wrong, sites, std::array{wrong}), "");
}

} // namespace
} // namespace ravel::amdgpu
