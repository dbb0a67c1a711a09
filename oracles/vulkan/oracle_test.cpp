#include "oracles/spirv/tools/spirv_testing.h"

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <vulkan/vulkan.h>

namespace {
bool lose_device_once = false;
} // namespace

// Stands in front of the loader's function, to lose a device on demand.
VkResult vkQueueWaitIdle(VkQueue queue) {
  const VkResult result = reinterpret_cast<PFN_vkQueueWaitIdle>(dlsym(RTLD_NEXT, "vkQueueWaitIdle"))(queue);
  return std::exchange(lose_device_once, false) ? VK_ERROR_DEVICE_LOST : result;
}

namespace ravel::oracles {

OracleInfo vulkan_oracle();

namespace {

using ir::testing::parse;
using spirv::testing::counting_loop;
using spirv::testing::replacing;
using ::testing::HasSubstr;
using testing::must;

class Vulkan : public ::testing::Test {
protected:
  void SetUp() override {
    auto opened = info.open({.optional_targets = ".targets"});
    if (!opened)
      GTEST_SKIP() << opened.error().message;
    oracle = *std::move(opened);
  }

  Request request(std::string_view text, Settings settings = {}) const {
    return testing::request(info, parse(text), std::move(settings));
  }

  /// The driver gets an altered module, after the evaluator has seen the right one.
  Outcome check_with_driver_fault(const Request& request, const testing::Fault& fault) const {
    Plan plan = must(make_plan(*oracle, request));
    plan.execution.run = [run = plan.execution.run, fault](const Artifact& module) {
      return run(*fault(spirv::make_module_artifact(module.bytes())));
    };
    return run_plan(plan, request.input);
  }

  OracleInfo info = vulkan_oracle();
  std::unique_ptr<Oracle> oracle;
};

TEST_F(Vulkan, AMessageFromTheValidationLayerIsInternal) {
  const Request layered = request(counting_loop, {{"validation", "on"}});
  if (const auto admitted = oracle->admit(layered); !admitted)
    GTEST_SKIP() << admitted.error().message;
  // Vulkan has no such decoration, and drivers ignore it.
  const Outcome outcome =
      check_with_driver_fault(layered, replacing("OpDecorate %buffer Block", "OpDecorate %buffer Block\n"
                                                                             "OpDecorate %buffer GLSLShared"));
  EXPECT_EQ(outcome.verdict, Verdict::Internal) << outcome;
  EXPECT_THAT(outcome.detail, HasSubstr("GLSLShared"));
}

TEST_F(Vulkan, BlamesTheDriverOnlyForItsOwnFault) {
  const auto fault = replacing("OpISub", "OpShiftRightLogical");
  const Outcome drivers = check_with_driver_fault(request(counting_loop), fault);
  EXPECT_TRUE(drivers.failed() && drivers.kind == Kind::WrongResult && drivers.blame == "driver") << drivers;
  const Outcome own = testing::check_with_fault(*oracle, request(counting_loop), "spirv", fault);
  EXPECT_TRUE(own.verdict == Verdict::Internal && own.blame == "spirv") << own;
}

TEST_F(Vulkan, FurtherDispatchesReachWhatTheFirstDoesNot) {
  constexpr std::string_view text = R"(
input 0 5
func @main -> i32 {
^a:
  %x: i32 = input 0
  %y: i32 = xor %x, %x
  return %y
})";
  const auto fault = replacing("OpBitwiseXor", "OpBitwiseOr");
  EXPECT_EQ(check_with_driver_fault(request(text), fault), pass());
  EXPECT_THAT(check_with_driver_fault(request(text, {{"dispatches", "several"}}), fault).message,
              ::testing::StartsWith("dispatch 2, "));
}

TEST_F(Vulkan, YieldsCrossTheGroupAtBarriers) {
  const Request yielding = request(R"(
group_size 20 1 1
func @main -> i32 {
^a:
  %id: i32 = lane_id 0
  %x: i32 = not %id
  yield %x, ^b
^b:
  return %id
})",
                                   {{"yield", "barrier"}});
  // Without the first barrier, the last lane of one subgroup reads what the next subgroup has not yet written.
  EXPECT_TRUE(check_with_driver_fault(yielding, replacing("OpControlBarrier", ";")).failed());
  // The right module runs only now, since workgroup memory might otherwise keep its right words for the faulty one.
  EXPECT_EQ(check(*oracle, yielding), pass());
}

TEST_F(Vulkan, WritesNoScriptForABarrierThatOnlySomeLanesReach) {
  const Request divergent = request(R"(
group_size 2 1 1
func @main -> i32 {
^a:
  %id: i32 = lane_id 0
  %zero: i32 = const 0
  %first: i1 = eq %id, %zero
  cond_br %first, ^b, ^c
^b:
  yield %id, ^d
^c:
  yield %id, ^d
^d:
  return %id
})",
                                    {{"yield", "barrier"}});
  const Outcome checked = check(*oracle, divergent);
  ASSERT_EQ(checked.verdict, Verdict::Skipped) << checked;
  const auto script = must(oracle->plan(divergent)).reproducer({});
  ASSERT_FALSE(script);
  EXPECT_EQ(script.error().verdict, Verdict::Skipped);
}

TEST_F(Vulkan, SurvivesALostDevice) {
  lose_device_once = true;
  const Outcome lost = check(*oracle, request(counting_loop));
  EXPECT_TRUE(lost.failed() && lost.kind == Kind::Fault && lost.blame == "driver") << lost;
  EXPECT_EQ(check(*oracle, request(counting_loop)), pass());
}

TEST_F(Vulkan, SkipsAtLavapipesLimitOnNesting) {
  if (!oracle->version().starts_with("lavapipe"))
    GTEST_SKIP() << "the device is " << oracle->version();
  const auto early_returns = [&](uint32_t count) {
    std::string text = "group_size 2 1 1\nfunc @main -> i32 {\n^a:\n %id: i32 = lane_id 0\n br ^b0\n";
    for (uint32_t n = 0; n < count; ++n)
      text += fmt::format("^b{0} merge ^b{1}:\n %k{0}: i32 = const {2}\n %c{0}: i1 = eq %id, %k{0}\n"
                          " cond_br %c{0}, ^r{0}, ^b{1}\n^r{0}:\n return %k{0}\n",
                          n, n + 1, count - n);
    return check(*oracle, request(text + fmt::format("^b{}:\n return %id\n}}", count)));
  };
  EXPECT_EQ(early_returns(78), pass());
  EXPECT_EQ(early_returns(85), skipped("the driver silently limits nesting"));
}

TEST_F(Vulkan, SkipsAtLavapipesLimitOnIterations) {
  if (!oracle->version().starts_with("lavapipe Mesa 22."))
    GTEST_SKIP() << "the device is " << oracle->version();
  // Each lane spins alone, in its own round of the outer loop, so the subgroup's iterations add up.
  const auto spinning = [&](uint32_t iterations) {
    return check(*oracle, request(fmt::format(R"(
group_size 8 1 1
input {} 8
func @main -> i32 {{
^entry:
  %id: i32 = lane_id 0
  %spins: i32 = input 0
  %rounds: i32 = input 1
  %zero: i32 = const 0
  %one: i32 = const 1
  br ^round(%zero, %one)
^round(%r: i32, %x: i32):
  %mine: i1 = eq %r, %id
  cond_br %mine, ^spin(%spins, %x), ^next(%x)
^spin(%i: i32, %y: i32):
  %j: i32 = sub %i, %one
  %z: i32 = xor %y, %i
  %more: i1 = ne %j, %zero
  cond_br %more, ^spin(%j, %z), ^next(%z)
^next(%w: i32):
  %s: i32 = add %r, %one
  %again: i1 = ne %s, %rounds
  cond_br %again, ^round(%s, %w), ^done
^done:
  return %w
}})",
                                              iterations)));
  };
  EXPECT_EQ(spinning(8000), pass());
  EXPECT_EQ(spinning(9000), skipped("the driver silently limits loop iterations"));
}

TEST_F(Vulkan, TheAmberScriptStandsAlone) {
  const Request one = request(R"(
group_size 2 1 1
group_count 1 2 1
input 7
func @BLEND -> i64 {
^a:
  %x: i32 = input 0
  %y: i32 = group_id 1
  emit %y
  %r: i64 = zext %x
  return %r
})");
  const Reproducer script = must(must(make_plan(*oracle, one)).reproducer({}));
  EXPECT_EQ(script.command, "VK_LOADER_DRIVERS_SELECT='lvp*' amber -d -v 1.1 repro.amber");
  const std::string& text = script.text;
  EXPECT_THAT(text, ::testing::StartsWith("#!amber\n"));
  EXPECT_THAT(text, HasSubstr("DEVICE_FEATURE shaderInt64\nSHADER compute shader SPIRV-ASM TARGET_ENV spv1.3\n"));
  EXPECT_THAT(text,
              HasSubstr("BUFFER input DATA_TYPE uint32 SIZE 1 FILL 7\nBUFFER output DATA_TYPE uint32 SIZE 3076 "));
  EXPECT_THAT(text, HasSubstr("RUN pipeline 1 2 1\n"));
  EXPECT_THAT(text, ::testing::EndsWith("EXPECT output IDX 9228 EQ 2 1 1 0 3 7 0 0 0\n"));
  const size_t start = text.find("; SPIR-V");
  const auto shader =
      spirv::make_module_artifact(spirv::testing::assemble(text.substr(start, text.find("END") - start)));
  EXPECT_EQ(spirv::evaluate_module(*shader, one.input), pass());
}

TEST_F(Vulkan, TheVersionIsThatOfTheDriverInUse) {
  const Settings settings = with_fallbacks({{"device", "swiftshader"}}, info.settings);
  if (const auto admitted = oracle->admit(request(counting_loop, settings)); !admitted)
    GTEST_SKIP() << admitted.error().message;
  EXPECT_THAT(oracle->version(), HasSubstr("SwiftShader"));
  oracle.reset();
  const auto named =
      must(info.open({.paths = {{"icd", ".targets/swiftshader/icd.json"}}, .optional_targets = ".targets"}));
  EXPECT_EQ(check(*named, request(counting_loop, {{"device", "mesa-latest"}})), pass());
  EXPECT_THAT(named->version(), HasSubstr("SwiftShader"));
}

TEST_F(Vulkan, NamesAMissingDeviceOrDriver) {
  EXPECT_THAT(oracle->admit(request(counting_loop, {{"device", "abacus"}})).error().message,
              HasSubstr("no Vulkan device has 'abacus' in its name; the devices are: "));
  EXPECT_EQ(info.open({.paths = {{"icd", "no/such.json"}}}).error().message,
            "--icd no/such.json: there is no such file");
  EXPECT_THAT(info.open({.paths = {{"icd", "CMakePresets.json"}}}).error().message,
              HasSubstr("cannot use this driver"));
}

} // namespace
} // namespace ravel::oracles
