#include "ir/case_testing.h"
#include "pipeline/llvm/emit.h"

#include <gmock/gmock.h>

namespace ravel::llvm_ir {
namespace {

using testing::HasSubstr;
using testing::Not;

const ir::Case shared_target = ir::testing::parse(R"(
  input 5
  func @main -> i32 {
  ^entry:
    %x: i32 = input 0
    %one: i32 = const 1
    switch %x, ^join(%x), 1: ^join(%one), 2: ^join(%x)
  ^join(%r: i32):
    return %r
  })");

TEST(EmitLlvm, OnlyAnEdgeWithOtherArgumentsGetsABlock) {
  EXPECT_THAT(emit(shared_target), HasSubstr(R"(
  switch i32 %v4, label %b1 [
    i32 1, label %e5
    i32 2, label %b1
  ]
e5:
  br label %b1
b1:
  %v6 = phi i32 [ %v4, %b0 ], [ %v4, %b0 ], [ 1, %e5 ]
)"));
}

TEST(EmitLlvm, SlotsReplacePhis) {
  const std::string text = emit(shared_target, {Flavour::Amdgpu, Values::Slots});
  EXPECT_THAT(text, Not(HasSubstr(" phi ")));
  EXPECT_THAT(text, HasSubstr("%s1 = alloca i32, addrspace(5)\n"));
  EXPECT_THAT(text, HasSubstr(":\n  store i32 1, ptr addrspace(5) %s1\n  br label %b1\n"));
}

TEST(EmitLlvm, ALongLivedVariableIsOneSlotThatJoinsDoNotTouch) {
  const std::string text = emit(ir::testing::parse(R"(
    func @main -> i32 {
    ^entry:
      %c: i1 = const 1
      %first: i32 = const 11
      cond_br %c, ^set, ^join(%first)
    ^set:
      %second: i32 = const 12
      br ^join(%second)
    ^join(%x: i32):
      cond_br %c, ^again, ^end(%x)
    ^again:
      %third: i32 = const 13
      br ^end(%third)
    ^end(%y: i32):
      return %y
    })"),
                                {.values = Values::Slots});
  EXPECT_THAT(text, Not(HasSubstr("%s1")));
  EXPECT_THAT(text, HasSubstr(R"(
  store i32 11, ptr %s0
  br i1 true, label %b1, label %b2
b1:
  store i32 12, ptr %s0
  br label %b2
b2:
  br i1 true, label %b3, label %b4
b3:
  store i32 13, ptr %s0
  br label %b4
b4:
)"));
}

const ir::Case with_callee = ir::testing::parse(R"(
  group_size 4 1 1
  func @main -> i32 {
  ^entry:
    %r: i32 = call @id()
    return %r
  }
  func @id -> i32 {
  ^entry:
    %z: i32 = lane_id 2
    br ^next
  ^next:
    %copy: i32 = copy %z, 2
    return %copy
  })");

TEST(EmitLlvm, ACopyDependsOnNothingInItsOwnBlock) {
  EXPECT_THAT(emit(with_callee, {Flavour::Amdgpu}), HasSubstr(R"(
  %v0 = call i32 @llvm.amdgcn.workitem.id.z()
  %pair0 = insertvalue { i32, i32 } zeroinitializer, i32 %v0, 1
  br label %b1
b1:
  %v1 = extractvalue { i32, i32 } %pair0, 1
)"));
}

TEST(EmitLlvm, AKernelAloneReadsOnlyTheIdsThatNumberItsLanes) {
  const std::string kernel = emit(with_callee, {.flavour = Flavour::Amdgpu, .part = Part::Kernel});
  EXPECT_THAT(kernel, HasSubstr("declare hidden i32 @f1("));
  EXPECT_THAT(kernel, HasSubstr("workitem.id.x"));
  EXPECT_THAT(kernel, Not(testing::ContainsRegex("id\\.[yz]|workgroup")));
  const std::string callees = emit(with_callee, {.flavour = Flavour::Amdgpu, .part = Part::Callees});
  EXPECT_THAT(callees, HasSubstr("define hidden i32 @f1("));
  EXPECT_THAT(callees, Not(HasSubstr("@kernel")));
}

} // namespace
} // namespace ravel::llvm_ir
