// The shipped known issues, on each build that is at hand.

#include "harness/campaign/opened.h"
#include "harness/findings/known_on_builds.h"
#include "oracles/registry/registry.h"
#include "oracles/triage/known_file.h"

#include <gtest/gtest.h>

namespace ravel::harness {
namespace {

using State = triage::Replay::State;

struct Build {
  std::string name;
  std::vector<std::string> oracles;
  /// The tool that the build replaces. If it is empty, the build is the linked libraries and the system's driver.
  std::string tool;
  std::string path;
  /// On an old release a reproducer may meet a second bug, which the cure leaves. There, only one of each issue's
  /// reproducers must be claimed.
  bool is_old = false;
};

std::ostream& operator<<(std::ostream& out, const Build& build) { return out << build.name; }

class ShippedIssues : public ::testing::TestWithParam<Build> {};

TEST_P(ShippedIssues, EachClaimsItsOwnReproducersAndNoOthers) {
  const Build& build = GetParam();
  oracles::Tools tools{.optional_targets = std::filesystem::absolute(".targets")};
  if (!build.tool.empty()) {
    if (!std::filesystem::exists(build.path))
      GTEST_SKIP() << "needs " << build.path;
    tools.paths[build.tool] = std::filesystem::absolute(build.path);
  }
  // Each issue stands alone, so that none is hidden behind another.
  const triage::KnownList shipped = triage::read_known_list("corpus/known-issues.toml").value();
  std::map<std::string, KnownOnBuilds> alone;
  for (const triage::KnownIssue& issue : shipped.issues)
    alone.try_emplace(issue.id, std::vector{issue});

  const std::vector<oracles::OracleInfo> registry = oracles::registered_oracles();
  Pool pool(registry, {.jobs = 2});
  std::vector<Selection> selections;
  selections.reserve(build.oracles.size());
  for (const std::string& name : build.oracles)
    selections.push_back({{name}, tools});
  const Opening opening = open_oracles(pool, selections);
  if (opening.present.empty())
    GTEST_SKIP() << "needs one of its oracles";

  std::set<std::string> shown;
  std::set<std::string> claimed;
  for (const Opened& oracle : opening.present)
    for (auto& [owner, known] : alone)
      for (const auto& entry : known.replay(pool, oracle.selection, oracle.release).value()->entries()) {
        EXPECT_FALSE(entry.is(State::Regressed)) << owner;
        for (const triage::Observed& reproducer : entry.replay->shown) {
          if (reproducer.attempt.choice.name != oracle.label)
            continue;
          shown.insert(owner);
          const Failure failure = with_observed(oracle.failure({}, {}), reproducer);
          for (auto& [id, other] : alone) {
            const bool claims = other.classify(pool, failure).value().known != nullptr;
            if (claims)
              claimed.insert(id);
            EXPECT_TRUE(id == owner ? claims || build.is_old : !claims)
                << id << " on a reproducer of " << owner << ": " << entry.replay->doubt << '\n'
                << failure.input.bytes;
          }
        }
      }
  EXPECT_EQ(claimed, shown);
  for (const std::string& id : shown)
    fmt::print("shown: {}\n", id);
}

const std::vector<std::string> of_llvm{"llvm-cfg", "amdgpu", "opencl", "llvm-spirv", "llvm-coro"};

INSTANTIATE_TEST_SUITE_P(
    , ShippedIssues,
    ::testing::Values(
        Build{"LinkedLlvm", of_llvm}, Build{"LinkedSpirvTools", {"spirv-val", "spirv-opt", "glsl"}},
        Build{"SystemDriver", {"vulkan"}}, Build{"Iree", {"iree"}}, Build{"Translators", {"spirv-cross", "naga"}},
        Build{"NewRadv", {"radv"}},
        Build{"SystemRadv", {"radv"}, "icd", "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json"},
        Build{"Llvm23", of_llvm, "llvm", ".targets/llvm-23/bin"},
        Build{"Llvm19", of_llvm, "llvm", ".targets/llvm-19/bin"},
        Build{"Llvm16", of_llvm, "llvm", ".targets/llvm-16/bin", true},
        Build{"Llvm14", of_llvm, "llvm", ".targets/llvm-14/bin", true},
        Build{"NewSpirvTools", {"spirv-val", "spirv-opt"}, "spirv-tools", ".targets/spirv-tools-latest/bin"},
        Build{"NewMesa", {"vulkan", "glsl"}, "icd", ".targets/mesa-latest/icd.json"},
        Build{"SwiftShader", {"vulkan", "glsl"}, "icd", ".targets/swiftshader/icd.json"}),
    ::testing::PrintToStringParamName());

} // namespace
} // namespace ravel::harness
