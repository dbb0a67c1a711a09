// What a user's kernel settles when its lanes interact.

#include "oracles/llvm/evaluator/group_testing.h"
#include "oracles/llvm/evaluator/kernel.h"

#include <gmock/gmock.h>

#include <cstring>

namespace ravel::llvm_ir {
namespace {

using testing::barrier;
using ::testing::HasSubstr;

constexpr uint32_t lanes = 40;
constexpr uint32_t slice_words = 3;

/// Lane 1's result, "open", "race", or why there is none.
std::string result_of(std::string_view code, std::string_view more = "") {
  const auto result = run_kernel(*testing::kernel_module(code, more, slice_words),
                                 {.name = "kernel",
                                  .launch = {.group_size = {lanes, 1, 1}, .wave_size = 32},
                                  .arguments = {Bytes(size_t{4} * lanes), Bytes(size_t{4} * lanes * slice_words)},
                                  .original = true});
  if (!result)
    return result.error().message;
  constexpr size_t offset = size_t{4} * (slice_words + 2);
  uint32_t word = 0;
  std::memcpy(&word, &result->buffers[1][offset], sizeof word);
  return result->raced ? "race" : result->defined[1][offset] ? std::to_string(word) : "open";
}

/// Each lane writes its word, and reads that of the lane whose number differs in these bits.
std::string swap(std::string_view between, uint32_t bits = 1) {
  return result_of(fmt::format(R"(store i32 %me, ptr addrspace(3) %mine
    {}
    %other = xor i32 %me, {}
    %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
    %r = load i32, ptr addrspace(3) %theirs)",
                               between, bits),
                   R"(!0 = !{!"amdgpu-synchronize-as", !"local"}
                      !1 = !{!"amdgpu-synchronize-as", !"global"})");
}

TEST(Sharing, ABarrierOrdersAccessesOnlyWithItsFences) {
  const auto fenced = [](std::string_view first, std::string_view call, std::string_view second) {
    return fmt::format("fence {}\n call void @llvm.amdgcn.{}.barrier()\n fence {}", first, call, second);
  };
  EXPECT_EQ(swap(barrier), "0");
  EXPECT_EQ(swap(""), "race");
  EXPECT_EQ(swap("call void @llvm.amdgcn.s.barrier()"), "race");
  EXPECT_EQ(swap(fenced("acquire", "s", "acquire")), "race");
  EXPECT_EQ(swap(fenced("release", "s", "release")), "race");
  EXPECT_EQ(swap(fenced("release, !mmra !0", "s", "acquire, !mmra !0")), "0");
  EXPECT_EQ(swap(fenced("release, !mmra !1", "s", "acquire, !mmra !1")), "race");
  const std::string of_wave = fenced(R"(syncscope("wavefront") release)", "wave", R"(syncscope("wavefront") acquire)");
  EXPECT_EQ(swap(of_wave), "0");
  EXPECT_EQ(swap(of_wave, 32), "race");
  EXPECT_EQ(swap(fmt::format("{} store i32 0, ptr addrspace(3) %mine", barrier)), "race");
}

TEST(Sharing, StoresOfOneValueAreNoRace) {
  const auto after = [](std::string_view code) {
    return result_of(fmt::format("{}\n{} %r = load i32, ptr addrspace(1) %input", code, barrier));
  };
  constexpr std::string_view store = "store i32 7, ptr addrspace(1) %input\n";
  EXPECT_EQ(after(store), "7");
  EXPECT_EQ(after("store i32 %me, ptr addrspace(1) %input"), "race");
  EXPECT_EQ(after(fmt::format("{} %seen = load i32, ptr addrspace(1) %input", store)), "race");
  // The last lane's second store leaves another value than the others' first.
  EXPECT_EQ(after(fmt::format("{} %last = icmp eq i32 %me, {}\n %v = select i1 %last, i32 8, i32 7\n"
                              "store i32 %v, ptr addrspace(1) %input",
                              store, lanes - 1)),
            "race");
}

TEST(Sharing, UnwrittenLdsIsOpen) { EXPECT_EQ(swap(barrier, 64), "open"); }

TEST(Sharing, WhatDependsOnTheOrderOfAtomicsIsOpen) {
  const auto total = [](std::string_view updates) {
    return result_of(fmt::format("{}\n{} %r = load i32, ptr addrspace(1) %input", updates, barrier));
  };
  constexpr std::string_view add = "atomicrmw add ptr addrspace(1) %input, i32 2 monotonic";
  EXPECT_EQ(total(add), "80");
  EXPECT_EQ(total("atomicrmw umax ptr addrspace(1) %input, i32 %me monotonic"), "39");
  EXPECT_EQ(total("atomicrmw xchg ptr addrspace(1) %input, i32 %me monotonic"), "open");
  EXPECT_EQ(total(fmt::format("{}\n atomicrmw xor ptr addrspace(1) %input, i32 %me monotonic", add)), "open");
  EXPECT_EQ(total(R"(atomicrmw add ptr addrspace(1) %input, i32 2 syncscope("wavefront") monotonic)"), "race");
  EXPECT_EQ(result_of(fmt::format("%r = {}", add)), "open");
  EXPECT_EQ(result_of(fmt::format("{}\n %r = load i32, ptr addrspace(1) %input", add)), "race");
}

TEST(Sharing, AnAtomicThatNoOtherLaneTouchesHasOneResult) {
  const auto exchange = [](std::string_view index) {
    return result_of(fmt::format(R"(%word = getelementptr i32, ptr addrspace(1) %input, i32 {}
      %pair = cmpxchg ptr addrspace(1) %word, i32 0, i32 7 monotonic monotonic
      %r = atomicrmw add ptr addrspace(1) %word, i32 1 monotonic)",
                                 index));
  };
  EXPECT_EQ(exchange("%me"), "7");
  EXPECT_THAT(exchange("0"), HasSubstr("leaves open reaches a `cmpxchg`"));
}

TEST(Sharing, AResultMayNotDependOnWhichLanesMeet) {
  const auto in_branch = [](std::string_view code) {
    return result_of(fmt::format("br i1 %odd, label %then, label %join\n then: {}\n br label %join\n"
                                 "join: %r = phi i32 [ %b, %then ], [ 0, %entry ]",
                                 code));
  };
  EXPECT_EQ(result_of("%r = call i32 @llvm.amdgcn.ballot.i32(i1 %odd)"), std::to_string(0xaaaaaaaa));
  EXPECT_THAT(in_branch("%b = call i32 @llvm.amdgcn.ballot.i32(i1 true)"), HasSubstr("which lanes meet"));
  EXPECT_EQ(in_branch("%mask = call i32 @llvm.amdgcn.ballot.i32(i1 true)\n"
                      "%bit = call i1 @llvm.amdgcn.inverse.ballot(i32 %mask)\n %b = zext i1 %bit to i32"),
            "1");
  EXPECT_EQ(in_branch(fmt::format("{} %b = add i32 0, 0", barrier)), "only part of a group reaches a barrier");
}

TEST(Sharing, AnOriginalKeepsItsPromisesAboutOtherLanes) {
  const auto calling = [](std::string_view parameter, std::string_view attributes) {
    return result_of("%r = call i32 @swap(ptr addrspace(1) %input, i32 %me)",
                     fmt::format(R"(define i32 @swap(ptr addrspace(1) {} %words, i32 %me) {} {{
      %mine = getelementptr i32, ptr addrspace(1) %words, i32 %me
      store i32 %me, ptr addrspace(1) %mine
      {}
      %other = xor i32 %me, 2
      %theirs = getelementptr i32, ptr addrspace(1) %words, i32 %other
      %r = load i32, ptr addrspace(1) %theirs
      ret i32 %r
    }})",
                                 parameter, attributes, barrier));
  };
  EXPECT_EQ(calling("nocapture", "convergent"), "3");
  EXPECT_THAT(calling("", ""), HasSubstr("`convergent`"));
  EXPECT_THAT(calling("", "convergent nosync"), HasSubstr("`nosync`"));
  EXPECT_THAT(calling("noalias", "convergent"), HasSubstr("`noalias`"));
}

} // namespace
} // namespace ravel::llvm_ir
