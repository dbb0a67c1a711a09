// Files as people have them: their own settings, many kernels, functions that are no kernels, and arguments of any
// type.

#include "ir/oracle_choice.h"
#include "oracles/amdgpu/oracle.h"
#include "oracles/oracle_testing.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::must;
using ::testing::Not;

const OracleInfo info = amdgpu_oracle();

Settings read_settings(std::string_view text) {
  return text.empty() ? Settings() : must(ir::parse_oracle_choice(fmt::format("amdgpu:{}", text))).settings;
}

Request request_for(std::string module, std::string_view settings) {
  return {Input::from_bytes(Format::LlvmText, std::move(module), "k.ll"),
          with_fallbacks(read_settings(settings), info.settings)};
}

Oracle& oracle() {
  static const auto opened = must(info.open({}));
  return *opened;
}

Outcome check_file(const std::string& module, std::string_view settings = "") {
  const Request request = request_for(module, settings);
  const Result<> admitted = oracle().admit(request);
  return admitted ? check(oracle(), request) : internal(admitted.error().message);
}

/// The backend is given the module with `sub` in the place of each `xor`.
Outcome check_miscompiled(const std::string& module, std::string_view settings = "") {
  const Request request = request_for(module, settings);
  Plan plan = must(make_plan(oracle(), request));
  testing::plant(plan, "runnable", [](const ArtifactPtr& runnable) {
    return make_artifact(Format::LlvmText, replace_all(runnable->bytes(), "= xor", "= sub"));
  });
  return run_plan(plan, request.input, Blame::Skip);
}

void expect_checked(const std::string& module, std::string_view settings = "") {
  const Outcome right = check_file(module, settings);
  EXPECT_TRUE(right.passed()) << right << module;
  const Outcome wrong = check_miscompiled(module, settings);
  EXPECT_TRUE(wrong.failed() && wrong.kind == Kind::WrongResult) << wrong << module;
}

std::string kernel(std::string_view parameters, std::string_view body, std::string_view name = "k",
                   std::string_view attributes = "") {
  return fmt::format(
      "define amdgpu_kernel void @{}({}) {} {{\n%me = call i32 @llvm.amdgcn.workitem.id.x()\n{}\nret void\n}}\n", name,
      parameters, attributes, body);
}

/// Stores `%x xor 85` in the lane's word of `%out`.
std::string store_x(int address_space = 1) {
  return fmt::format(R"(
%y = xor i32 %x, 85
%to = getelementptr i32, ptr addrspace({0}) %out, i32 %me
store i32 %y, ptr addrspace({0}) %to)",
                     address_space);
}

std::string plain_kernel(std::string_view name = "k", std::string_view attributes = "") {
  return kernel("ptr addrspace(1) %out, i32 %x", store_x(), name, attributes);
}

std::vector<std::string> checks_of(const std::string& module, std::string_view chosen = "") {
  std::vector<std::string> checks;
  for (const FileSettings& own : must(info.settings_in_file({Format::LlvmText, module, "k.ll"}, read_settings(chosen))))
    checks.push_back(ir::to_string({"amdgpu", own.settings}).substr(std::string_view("amdgpu:").size()));
  return checks;
}

TEST(FileSettings, ComeFromAttributesAndTheTriple) {
  EXPECT_THAT(checks_of(plain_kernel()), ElementsAre());
  EXPECT_THAT(checks_of(plain_kernel("k", R"("target-cpu"="gfx1100" "target-features"="+wavefrontsize64")")),
              ElementsAre("cpu=gfx1100,wave=64"));
  EXPECT_THAT(checks_of("target triple = \"amdgpu9.42-amd-amdhsa\"\n" + plain_kernel()), ElementsAre("cpu=gfx942"));
  EXPECT_THAT(checks_of("define i32 @f() { ret i32 0 }"), ElementsAre());
}

TEST(FileSettings, ComeFromEachDistinctRunLine) {
  const std::string module = R"(; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O1 < %s | FileCheck %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O1 -o - %s | FileCheck -check-prefix=B %s
; RUN: llc -global-isel -mtriple amdgcn-amd-amdhsa -mcpu=gfx1100 \
; RUN:   -mattr=+cumode,-long-gone -amdgpu-enable-vopd=0 -stats-file=x < %s
; RUN: not llc -mtriple=amdgcn -mcpu=tahiti < %s
; XUN: llc -mcpu=gfx950 < %s
)" + plain_kernel();
  EXPECT_THAT(checks_of(module),
              ElementsAre("cpu=gfx90a,opt=1", "cpu=gfx1100,flags=-amdgpu-enable-vopd=0 -mattr=+cumode,isel=global"));
  EXPECT_THAT(checks_of("; RUN: %clang -target amdgcn-amd-amdhsa -mcpu=gfx900 -O3 -S %s\n" + plain_kernel()),
              ElementsAre("cpu=gfx900,opt=3,pipeline=default"));
}

TEST(FileSettings, OptionsWin) {
  const std::string module = "; RUN: llc -mcpu=gfx90a -O0 < %s\n" + plain_kernel("k", R"("target-cpu"="gfx942")");
  EXPECT_THAT(checks_of(module), ElementsAre("cpu=gfx942,opt=0"));
  EXPECT_THAT(checks_of(module, "cpu=gfx1100"), ElementsAre("opt=0"));
  expect_checked(module, "cpu=gfx1100");
}

TEST(FileSettings, AChipThatCannotBeRunIsCompiledAndAnotherStandsIn) {
  const std::string module =
      "; RUN: llc -mtriple=amdgcn -mcpu=tonga < %s\n; RUN: llc -mtriple=r600 -mcpu=cypress < %s\n" +
      kernel("ptr addrspace(1) %out", "store i32 1, ptr addrspace(1) %out");
  EXPECT_THAT(checks_of(module), ElementsAre("cpu=tonga,only=compile,triple=amdgcn", "cpu=gfx900,only=run",
                                             "cpu=cypress,only=compile,triple=r600"));
  EXPECT_EQ(check_file(module, "cpu=tonga,only=compile,triple=amdgcn").message,
            "it compiles and verifies for tonga under amdgcn; that code was not run");
  EXPECT_THAT(check_file(module, "cpu=gfx900,only=run").message, HasSubstr("kernel @k agrees on gfx900"));
  EXPECT_EQ(check_file(module, "cpu=tonga").verdict, Verdict::Undecided);
}

TEST(EachKernel, IsCheckedAndNamed) {
  const std::string idle = kernel("ptr addrspace(1) %out", "store i32 1, ptr addrspace(1) %out", "first");
  EXPECT_THAT(check_file(idle + plain_kernel("second")).message, HasSubstr("all 2 kernels agree on gfx1030"));
  const Outcome wrong = check_miscompiled(idle + plain_kernel("second"));
  EXPECT_THAT(wrong.detail, HasSubstr("with kernel=second,launch="));
  EXPECT_THAT(wrong.detail, Not(HasSubstr("@first")));
}

TEST(EachKernel, OneThatCannotBeRunLeavesTheFileUndecided) {
  const std::string module =
      plain_kernel() + kernel("", "call void @elsewhere()", "other") + "declare void @elsewhere()";
  EXPECT_THAT(checks_of(module), ElementsAre("only=compile", "only=run"));
  const Outcome outcome = check_file(module, "only=run");
  EXPECT_EQ(outcome.verdict, Verdict::Undecided);
  EXPECT_THAT(outcome.message, HasSubstr("1 of 2 kernels agree"));
  EXPECT_EQ(outcome.detail, "kernel @other: it uses a function that the file only declares");
}

TEST(Wrapper, CallsFunctionsAndShaders) {
  for (const char* function : {"define i32 @f(i32 %x) { %y = xor i32 %x, 85\n ret i32 %y }",
                               R"(define amdgpu_gfx {i1, i24} @f(i32 inreg %x, {i1, <2 x i8>} %s) {
%y = xor i32 %x, 85
%z = trunc i32 %y to i24
%b = extractvalue {i1, <2 x i8>} %s, 0
%r = insertvalue {i1, i24} poison, i1 %b, 0
%t = insertvalue {i1, i24} %r, i24 %z, 1
ret {i1, i24} %t })",
                               "define void @f(ptr addrspace(5) sret(i32) %p, i32 %x) { %y = xor i32 %x, 85\n store "
                               "i32 %y, ptr addrspace(5) %p\n ret void }",
                               "define amdgpu_cs void @f(ptr addrspace(3) %p, i32 %x) { %y = xor i32 %x, 85\n store "
                               "i32 %y, ptr addrspace(3) %p\n ret void }",
                               R"(define amdgpu_ps i32 @f(<4 x i32> inreg %buffer) {
%x = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %buffer, i32 8, i32 0)
%y = xor i32 %x, 85
ret i32 %y })"})
    expect_checked(function, "only=run");
}

TEST(Wrapper, CallsOneOfFunctionsThatOnlyCallEachOther) {
  expect_checked(R"(define i32 @f(i32 %x) { %y = xor i32 %x, 85
%again = icmp eq i32 %x, 123456789
br i1 %again, label %call, label %end
call: %z = call i32 @g()
ret i32 %z
end: ret i32 %y }
define i32 @g() { %r = call i32 @f(i32 0)
ret i32 %r })",
                 "only=run");
}

TEST(Arguments, MayBeAggregatesWithPointers) {
  expect_checked(kernel("i8 %pad, {i16, ptr addrspace(1), [2 x i32]} %s, <4 x i1> %bits", R"(
%out = extractvalue {i16, ptr addrspace(1), [2 x i32]} %s, 1
%x = extractvalue {i16, ptr addrspace(1), [2 x i32]} %s, 2, 1)" + store_x()));
  expect_checked(kernel("i8 %pad, ptr addrspace(4) byref({i32, ptr}) align 32 %s", R"(
%x = load i32, ptr addrspace(4) %s
%second = getelementptr i8, ptr addrspace(4) %s, i32 8
%out = load ptr, ptr addrspace(4) %second)" + store_x(0)));
}

TEST(Arguments, MayPointIntoSharedMemory) {
  expect_checked(
      kernel("ptr addrspace(3) %out, ptr addrspace(3) %in", "%x = load i32, ptr addrspace(3) %in" + store_x(3)));
  expect_checked("@dynamic = external addrspace(3) global [0 x i32]\n" + kernel("ptr addrspace(1) %out", R"(
%slot = getelementptr i32, ptr addrspace(3) @dynamic, i32 %me
store volatile i32 %me, ptr addrspace(3) %slot
%x = load volatile i32, ptr addrspace(3) %slot)" + store_x()));
}

TEST(Arguments, MayBeBufferResources) {
  expect_checked(kernel("ptr addrspace(8) %in, ptr addrspace(8) %whole", R"(
%at = shl i32 %me, 2
%x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %in, i32 %at, i32 4, i32 0)
%out = addrspacecast ptr addrspace(8) %whole to ptr addrspace(7))" + store_x(7)));
  expect_checked(kernel("ptr addrspace(7) %out, i32 %x", store_x(7)));
}

TEST(Arguments, TheSpareBitsOfAVectorInMemoryMustBeZeros) {
  const std::string module = kernel("ptr addrspace(1) %out, ptr addrspace(3) %in", R"(
%bits = load <2 x i1>, ptr addrspace(3) %in
%words = zext <2 x i1> %bits to <2 x i32>
store <2 x i32> %words, ptr addrspace(1) %out)");
  EXPECT_EQ(check_file(module, "cpu=gfx900,launch=1,args=zeros(2),[2]").verdict, Verdict::Pass);
  EXPECT_EQ(check_file(module, "cpu=gfx900,launch=1,args=zeros(2),[0x9a]").verdict, Verdict::Undecided);
}

TEST(Intrinsics, ABufferGivesZerosBeyondItsEnd) {
  if (std::stoi(oracle().release().number) < 22)
    GTEST_SKIP() << "the intrinsic had another signature before LLVM 22";
  expect_checked(kernel("ptr addrspace(1) %out, ptr addrspace(1) %in", R"(
%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 8, i32 0)
%at = shl i32 %me, 2
%x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0))" +
                                                                           store_x()),
                 "launch=4,args=zeros(4),[1 2 3 4]");
}

TEST(Intrinsics, EachBufferAtomicAgreesWithTheEmulator) {
  for (const char* update : {"swap", "add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax", "inc", "dec"})
    expect_checked(kernel("ptr addrspace(1) %out, ptr addrspace(8) %words", fmt::format(R"(
%at = shl i32 %me, 2
%x = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.{}.i32(i32 5, ptr addrspace(8) %words, i32 %at, i32 0, i32 0){})",
                                                                                        update, store_x())),
                   "launch=5,args=zeros(5),[0 3 5 6 0xfffffff0]");
}

TEST(Intrinsics, AgreeWithTheEmulator) {
  for (const char* call :
       {"%x = call i32 @llvm.amdgcn.perm(i32 2157905152, i32 305463175, i32 %selector)",
        "%x = call i32 @llvm.amdgcn.sbfe.i32(i32 2157905152, i32 %me, i32 5)",
        "%g = call float @llvm.ldexp(float %f, i32 %me)\n%x = bitcast float %g to i32",
        "%g = call float @llvm.amdgcn.fmed3(float 3.0, float %f, float 9.0)\n%x = bitcast float %g to i32",
        "%x = call i32 @llvm.amdgcn.frexp.exp.i32.f32(float %f)",
        R"(%x = call i32 asm sideeffect "; hidden", "=v,0"(i32 %me))"})
    expect_checked(
        kernel("ptr addrspace(1) %out",
               fmt::format("%selector = mul i32 %me, 16843009\n%f = uitofp i32 %me to float\n{}{}", call, store_x())),
        "launch=16");
}

TEST(Intrinsics, AssemblyWithAnInstructionIsNotRun) {
  const Outcome outcome = check_file(
      kernel("ptr addrspace(1) %out", R"(%x = call i32 asm "v_mov_b32 $0, 1", "=v"())" + store_x()), "completed=no");
  EXPECT_EQ(outcome.message, "the evaluator cannot run `call asm`");
}

} // namespace
} // namespace ravel::oracles
