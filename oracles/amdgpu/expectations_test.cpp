#include "oracles/amdgpu/oracle.h"
#include "oracles/oracle_testing.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using ::testing::HasSubstr;
using testing::must;

/// The kernel has `%out`, `%in` and `%x`, and `%mine` is the lane's own word of `%out`.
Request kernel(std::string_view body, Settings settings = {}, std::string_view attributes = "") {
  const std::string module = fmt::format(
      R"(@tile = addrspace(3) global [64 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %x) {} {{
entry:
%lane = call i32 @llvm.amdgcn.workitem.id.x()
%mine = getelementptr i32, ptr addrspace(1) %out, i32 %lane
{}
ret void
}}
)",
      attributes, body);
  return {Input::from_bytes(Format::LlvmText, module, "k.ll"),
          with_fallbacks(std::move(settings), amdgpu_oracle().settings)};
}

Oracle& oracle() {
  static const auto opened = must(amdgpu_oracle().open({}));
  return *opened;
}

Outcome check_kernel(std::string_view body, Settings settings = {}, std::string_view attributes = "") {
  return check(oracle(), kernel(body, std::move(settings), attributes));
}

/// The launches that a passing check has used, or else the check's verdict.
std::string launches(std::string_view body, std::string_view attributes = "") {
  const Outcome outcome = check_kernel(body, {}, attributes);
  const size_t start = outcome.message.find("launch=") + 7;
  return outcome.passed() ? outcome.message.substr(start, outcome.message.find(';') - start) : outcome.message;
}

/// The compiler is given the kernel with one piece of its text replaced.
Outcome with_fault(const Request& request, std::string_view from, std::string_view to) {
  Plan plan = must(make_plan(oracle(), request));
  const auto first = std::ranges::find(plan.stages, Owner::Target, &Stage::owner);
  first->transform = [=, sound = first->transform](ArtifactPtr module) {
    std::string text = module->bytes();
    return sound(make_artifact(Format::LlvmText, text.replace(text.find(from), from.size(), to)));
  };
  return run_plan(plan, request.input, Blame::Skip);
}

/// The settings at the end of a failure's detail, which repeat the failing call.
Settings repeating(const Outcome& failure) {
  const std::string& text = failure.detail;
  const size_t launch = text.rfind("launch=") + 7;
  const size_t arguments = text.rfind(",args=");
  return {{"launch", text.substr(launch, arguments - launch)}, {"args", text.substr(arguments + 6)}};
}

TEST(Launch, HasTwoGroupsOnlyIfTheKernelTellsThemApart) {
  EXPECT_EQ(launches("store i32 %lane, ptr addrspace(1) %mine"), "80/1");
  EXPECT_EQ(launches(R"(%group = call i32 @llvm.amdgcn.workgroup.id.x()
%to = getelementptr [64 x i32], ptr addrspace(1) %mine, i32 %group
store i32 %lane, ptr addrspace(1) %to)"),
            "64/2");
}

TEST(Launch, FitsTheKernelsLdsAndItsAttributes) {
  EXPECT_EQ(launches(R"(%slot = getelementptr i32, ptr addrspace(3) @tile, i32 %lane
store i32 %x, ptr addrspace(3) %slot
%back = load i32, ptr addrspace(3) %slot
store i32 %back, ptr addrspace(1) %mine)"),
            "64/1");
  EXPECT_EQ(launches("store i32 %x, ptr addrspace(1) %mine", R"("amdgpu-flat-work-group-size"="96,96")"), "96/1");
}

TEST(Launch, IsTheLargestIfOnlyThatReachesSomeCode) {
  EXPECT_EQ(launches(R"(store i32 1, ptr addrspace(1) %mine
%late = icmp ugt i32 %lane, 200
br i1 %late, label %more, label %end
more:
store i32 2, ptr addrspace(1) %mine
br label %end
end:)",
                     R"("amdgpu-flat-work-group-size"="1,256")"),
            "80/1 and 256/1");
}

TEST(Launch, HasOneLaneIfMoreRace) {
  EXPECT_EQ(launches("store i32 %lane, ptr addrspace(1) %out"), "1/1");
  EXPECT_EQ(launches(R"(%old = load i32, ptr addrspace(1) %out
%new = or i32 %old, 1
store i32 %new, ptr addrspace(1) %out)"),
            "1/1");
  EXPECT_EQ(launches(R"(%place = atomicrmw add ptr addrspace(1) %in, i32 1 monotonic
%to = getelementptr i32, ptr addrspace(1) %out, i32 %place
store i32 %x, ptr addrspace(1) %to)"),
            "1/1");
}

TEST(Launch, AtomicsAndStoresOfOneValueAreNoRace) {
  EXPECT_EQ(launches("store i32 %x, ptr addrspace(1) %out"), "80/1");
  EXPECT_EQ(launches("%old = atomicrmw add ptr addrspace(1) %out, i32 %lane monotonic"), "80/1");
}

TEST(Inputs, ReachCodeBehindConstantsAndTheFailureIsRepeated) {
  constexpr std::string_view body = R"(%first = icmp eq i32 %x, 48879
br i1 %first, label %look, label %end
look:
%far = getelementptr float, ptr addrspace(1) %in, i32 30000
%number = load float, ptr addrspace(1) %far
%second = fcmp oeq float %number, 1234.5
br i1 %second, label %write, label %end
write:
store i32 777, ptr addrspace(1) %mine
br label %end
end:)";
  EXPECT_EQ(check_kernel(body).facts.coverage, (Coverage{4, 4}));
  const Outcome failure = with_fault(kernel(body), "777", "778");
  ASSERT_TRUE(failure.failed()) << failure;
  EXPECT_EQ(with_fault(kernel(body, repeating(failure)), "777", "778").message, failure.message);
}

TEST(Inputs, MakeContractionExact) {
  constexpr std::string_view body = R"(%a = load float, ptr addrspace(1) %mine
%b = load float, ptr addrspace(1) %in
%product = fmul contract float %a, %b
%sum = fadd contract float %product, %a
store float %sum, ptr addrspace(1) %mine)";
  EXPECT_TRUE(check_kernel(body).passed());
  EXPECT_TRUE(with_fault(kernel(body), "fadd", "fsub").failed());
}

TEST(Inputs, ThatReachNoEffectDecideNothing) {
  const Outcome guarded = check_kernel(R"(%some = icmp ne i32 %x, 0
br i1 %some, label %write, label %end
write:
store i32 1, ptr addrspace(1) %mine
br label %end
end:)",
                                       {{"args", "random,random,0"}});
  EXPECT_EQ(guarded.verdict, Verdict::Undecided);
  EXPECT_THAT(guarded.message, HasSubstr("set args="));
  EXPECT_THAT(check_kernel("store ptr addrspace(1) %in, ptr addrspace(1) %out").message,
              HasSubstr("stores nothing that is compared"));
  EXPECT_TRUE(check_kernel("").passed());
}

constexpr std::string_view old_test = R"(br label %loop
loop:
%count = phi i32 [ undef, %entry ], [ %next, %loop ]
%next = add i32 %count, %lane
br i1 undef, label %loop, label %end
end:
%marked = xor i32 %next, 777
store volatile i32 %marked, ptr addrspace(1) undef
store i32 %x, ptr addrspace(1) null)";

TEST(CompletedKernel, HasValuesForItsUndefinedOperands) {
  EXPECT_EQ(check_kernel(old_test, {{"completed", "no"}}).verdict, Verdict::Undecided);
  const Outcome outcome = check_kernel(old_test);
  EXPECT_THAT(outcome.message, HasSubstr("in the completed module"));
  EXPECT_THAT(outcome.message, HasSubstr("launch=80"));
  EXPECT_EQ(outcome.facts.coverage, (Coverage{3, 3}));
}

TEST(CompletedKernel, HasBuffersForPointersInMemory) {
  constexpr std::string_view body = R"(%row = load ptr addrspace(1), ptr addrspace(1) %in
%to = getelementptr i32, ptr addrspace(1) %row, i32 %lane
store i32 777, ptr addrspace(1) %to)";
  EXPECT_TRUE(check_kernel(body).passed());
  EXPECT_TRUE(with_fault(kernel(body, {{"completed", "only"}}), "777", "778").failed());
}

TEST(CompletedKernel, ShowsWrongCode) {
  const Outcome failure = with_fault(kernel(old_test, {{"completed", "only"}}), "777", "778");
  EXPECT_TRUE(failure.failed());
  EXPECT_THAT(failure.detail, HasSubstr("with completed=only,"));
}

} // namespace
} // namespace ravel::oracles
