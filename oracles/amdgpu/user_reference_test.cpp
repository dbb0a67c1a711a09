#include "oracles/amdgpu/demands.h"
#include "oracles/amdgpu/oracle.h"
#include "oracles/oracle_testing.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using ::testing::HasSubstr;
using testing::must;

/// Checks a kernel whose first parameter is `%out`, in a module that names no target.
Outcome check_kernel(std::string_view parameters, std::string_view body, Settings settings = {}) {
  const OracleInfo info = amdgpu_oracle();
  settings.insert({{"launch", "1"}, {"completed", "no"}});
  const std::string module =
      fmt::format("define amdgpu_kernel void @k(ptr addrspace(1) %out{}) {{\n{}\nret void\n}}\n", parameters, body);
  return check(*must(info.open({})),
               {Input::from_bytes(Format::LlvmText, module, "k.ll"), with_fallbacks(settings, info.settings)});
}

const auto passes = ::testing::Property(&Outcome::passed, true);
const auto compares_nothing = ::testing::Field(&Outcome::message, HasSubstr("stores nothing that is compared"));

TEST(UserKernel, IsEvaluatedWithTheTargetsDataLayout) {
  for (const char* pipeline : {"backend", "default"})
    EXPECT_THAT(
        check_kernel(", i32 %x",
                     R"(%field = getelementptr {ptr addrspace(3), i32, i32, i64}, ptr addrspace(1) %out, i32 0, i32 3
store i32 %x, ptr addrspace(1) %field)",
                     {{"pipeline", pipeline}}),
        passes);
}

TEST(UserKernel, ArgumentsHaveTheTargetsAlignment) {
  EXPECT_THAT(
      check_kernel(", i128 %wide, i8 %narrow, <3 x i32> %vector, i32 %x", "store i32 %x, ptr addrspace(1) %out"),
      passes);
}

TEST(UserKernel, AddressesAreNotCompared) {
  EXPECT_THAT(check_kernel("", "store ptr addrspace(1) %out, ptr addrspace(1) %out"), compares_nothing);
  EXPECT_THAT(check_kernel("", R"(%address = ptrtoint ptr addrspace(1) %out to i64
%low = and i64 %address, 4095
store i64 %low, ptr addrspace(1) %out)"),
              compares_nothing);
}

TEST(UserKernel, AnAddressIsNotComparedAfterATripThroughMemory) {
  constexpr std::string_view stored = R"(%slot = alloca i64, addrspace(5)
store volatile ptr addrspace(1) %out, ptr addrspace(5) %slot
)";
  for (const char* rest :
       {"%n = load i64, ptr addrspace(5) %slot\nstore i64 %n, ptr addrspace(1) %out",
        "call void @llvm.memcpy.p1.p5.i32(ptr addrspace(1) %out, ptr addrspace(5) %slot, i32 8, i1 0)",
        "%segment = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()\n"
        "%n = load i64, ptr addrspace(4) %segment\nstore i64 %n, ptr addrspace(1) %out"})
    EXPECT_THAT(check_kernel("", fmt::format("{}{}", stored, rest)), compares_nothing) << rest;
}

TEST(UserKernel, ReadsTheSameLaunchOnBothSides) {
  for (const auto& [segment, bytes] : {std::pair("implicitarg", 256), {"dispatch", 64}})
    EXPECT_THAT(check_kernel("", fmt::format(R"(%segment = call ptr addrspace(4) @llvm.amdgcn.{0}.ptr()
%words = load <{1} x i32>, ptr addrspace(4) %segment, align 4
store <{1} x i32> %words, ptr addrspace(1) %out)",
                                             segment, bytes / 4)),
                passes)
        << segment;
}

TEST(UserKernel, MayNotClaimMoreThanTheLaunchGives) {
  const auto reason = [](std::string_view parameters, std::string_view body) {
    const Outcome outcome = check_kernel(parameters, body);
    return outcome.verdict == Verdict::Undecided ? outcome.detail : "decided";
  };
  EXPECT_THAT(reason(", ptr addrspace(1) dereferenceable(7000000) %in", ""), HasSubstr("`dereferenceable`"));
  EXPECT_THAT(reason("", "store i8 1, ptr addrspace(1) %out, align 512"), HasSubstr("`align`"));
  EXPECT_THAT(reason("", R"(%constant = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
store i8 1, ptr addrspace(1) %out
%byte = load i8, ptr addrspace(4) %constant)"),
              HasSubstr("constant memory"));
  EXPECT_THAT(reason("", R"(%flat = addrspacecast ptr addrspace(1) %out to ptr
%local = addrspacecast ptr %flat to ptr addrspace(3)
store i8 1, ptr addrspace(3) %local)"),
              HasSubstr("an open value born at `%local"));
}

TEST(UserKernel, MayCastAPointerThatIsNotNullAsTheBackendDoes) {
  EXPECT_THAT(check_kernel(", i32 %x", R"(%slot = alloca i32, addrspace(5)
store i32 %x, ptr addrspace(5) %slot
%flat = call ptr @llvm.amdgcn.addrspacecast.nonnull.p0.p5(ptr addrspace(5) %slot)
%n = load i32, ptr %flat
store i32 %n, ptr addrspace(1) %out)"),
              passes);
}

TEST(UserKernel, NullDiffersBetweenAddressSpaces) {
  EXPECT_THAT(check_kernel("", R"(%private = addrspacecast ptr null to ptr addrspace(5)
store ptr addrspace(5) %private, ptr addrspace(1) %out)"),
              compares_nothing);
  EXPECT_FALSE(
      check_kernel("", "store ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)), ptr addrspace(1) %out")
          .failed());
  EXPECT_THAT(check_kernel("", R"(%slot = alloca i32, addrspace(5)
%first = icmp eq ptr addrspace(5) %slot, null
%word = zext i1 %first to i32
store i32 %word, ptr addrspace(1) %out)"),
              compares_nothing);
}

TEST(UserKernel, ALoadMayBeWidenedToItsAlignment) {
  EXPECT_THAT(check_kernel(", ptr addrspace(1) %in", R"(%words = load <3 x i32>, ptr addrspace(1) %in, align 16
store <3 x i32> %words, ptr addrspace(1) %out)",
                           {{"args", "zeros(3),[1 2 3]"}}),
              passes);
}

TEST(UserKernel, SaysWhichCallsItCouldNotCheck) {
  const auto on_large_input = [](std::string_view instruction) {
    return check_kernel(", i32 %x", fmt::format(R"(store i32 %x, ptr addrspace(1) %out
%small = icmp ult i32 %x, 1000
br i1 %small, label %end, label %large
large:
{}
br label %end
end:)",
                                                instruction));
  };
  EXPECT_THAT(on_large_input("store i32 0, ptr addrspace(1) poison").message, HasSubstr("; left out: "));
  const Outcome unknown = on_large_input("%time = call i64 @llvm.amdgcn.s.memtime()");
  EXPECT_EQ(unknown.verdict, Verdict::Undecided);
  EXPECT_THAT(unknown.message + unknown.detail, HasSubstr("memtime"));
}

TEST(UserKernel, UnwrittenMemoryIsNotCompared) {
  EXPECT_THAT(check_kernel("", R"(%slot = alloca i32, addrspace(5)
%word = load volatile i32, ptr addrspace(5) %slot
store i32 %word, ptr addrspace(1) %out)"),
              compares_nothing);
}

TEST(UserKernel, WavesHaveTheSizeThatItIsCompiledFor) {
  constexpr std::string_view body = R"(%me = call i32 @llvm.amdgcn.workitem.id.x()
%first = call i32 @llvm.amdgcn.readfirstlane(i32 %me)
%to = getelementptr i32, ptr addrspace(1) %out, i32 %me
store i32 %first, ptr addrspace(1) %to)";
  for (Settings settings : {Settings{{"cpu", "gfx900"}}, Settings{{"wave", "32"}}, Settings{{"wave", "64"}},
                            Settings{{"flags", "-mattr=+wavefrontsize64"}}}) {
    settings.insert({{"launch", "80"}, {"args", "zeros(80)"}});
    EXPECT_THAT(check_kernel("", body, settings), passes);
  }
}

TEST(Demands, AFunctionsOwnFeaturesSetTheWaveSize) {
  const amdgpu::Chip& chip = *amdgpu::find_chip("gfx1030");
  const auto size = [&](const char* own, std::string_view more) {
    return amdgpu::Demands{.features = {own}}.wave_size(chip, more);
  };
  EXPECT_EQ(size("+dpp,+wavefrontsize64", ""), 64);
  EXPECT_EQ(size("+dpp", ""), 32);
  EXPECT_EQ(size("+dpp", "+wavefrontsize64"), 0);
  EXPECT_EQ(size("+wavefrontsize32", "+wavefrontsize64"), 0);
}

} // namespace
} // namespace ravel::oracles
