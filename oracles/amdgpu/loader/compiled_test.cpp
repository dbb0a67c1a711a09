// Code that LLVM makes of atomics, scans and barriers, against the same steps taken one lane at a time on the host.

#include "oracles/amdgpu/loader/assembler_testing.h"
#include "oracles/amdgpu/loader/machine.h"

#include <gmock/gmock.h>

#include <cstring>
#include <regex>

namespace ravel::amdgpu {
namespace {

using Words = std::vector<uint64_t>;
using ::testing::HasSubstr;

constexpr uint32_t lanes = 80;

uint64_t own_value(uint64_t lane) { return (lane + 1) * 0x9e37'79b9'7f4a'7c15; }

/// A kernel in which `%me` is the lane, `%x` its own value, and `%own` its word of the buffer `%out`.
std::string kernel_of(std::string_view body) {
  return fmt::format(R"(target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [128 x i64] poison
define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
  %me = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %me to i64
  %next = add i64 %wide, 1
  %x = mul i64 %next, u0x9e3779b97f4a7c15
  %own = getelementptr i64, ptr addrspace(1) %out, i32 %me
  {}
  ret void
}}
!0 = !{{}}
)",
                     body);
}

constexpr std::string_view barrier = R"(fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire)";

std::string compile(Target target, const std::string& module, uint32_t level, std::vector<std::string> flags = {},
                    llvm_ir::Codegen::Output output = llvm_ir::Codegen::Output::Object) {
  return llvm_ir::generate_code({}, llvm_ir::module_artifact(module),
                                {.target = {std::string(amdgpu_triple), std::string(target.chip->name),
                                            target.lanes == 64 ? "+wavefrontsize64" : ""},
                                 .level = level,
                                 .flags = std::move(flags),
                                 .output = output})
      .value();
}

/// `ok`, or what went wrong in the first order of waves that does not leave these words at the start of the buffer.
std::string ending(Target target, const std::string& object, const Words& expected) {
  static Machine machine;
  const uint64_t address = buffer_address(0);
  Dispatch dispatch{.launch = {.group_size = {lanes, 1, 1}},
                    .arguments = {reinterpret_cast<const char*>(&address), sizeof address},
                    .buffers = {{address, std::string(sizeof(uint64_t) * 2 * lanes, '\0')}},
                    .steps = std::vector<uint64_t>(lanes, 100),
                    .promises = all_promises};
  const oracles::Outcome outcome = machine.check(object, "k", *target.chip, dispatch, [&](const Completion& left) {
    Words words(expected.size());
    std::memcpy(words.data(), left.buffers[0].bytes.data(), sizeof(uint64_t) * words.size());
    return words == expected ? oracles::Outcome{} : oracles::fail(oracles::Kind::WrongResult, "wrong");
  });
  return outcome.passed() ? "ok" : outcome.message + '\n' + outcome.detail;
}

std::string edited(Target target, const std::string& module, const std::string& pattern, const std::string& replacement,
                   std::vector<std::string> flags = {}) {
  const std::string listing = compile(target, module, 2, std::move(flags), llvm_ir::Codegen::Output::Assembly);
  return testing::assemble_listing(target, std::regex_replace(listing, std::regex(pattern), replacement)).value();
}

std::vector<Target> targets() {
  return {{find_chip("gfx900"), 64},  {find_chip("gfx942"), 64},  {find_chip("gfx1030"), 32},
          {find_chip("gfx1030"), 64}, {find_chip("gfx1100"), 64}, {find_chip("gfx1200"), 32}};
}

/// Two lanes in three add their value to word 0. Word 1 gets the sum of the differences between the squares of the word
/// after and before, which is the last square only if each lane is given the right old word.
const std::string scan = kernel_of(R"(%third = urem i32 %me, 3
  %takes_part = icmp ne i32 %third, 0
  br i1 %takes_part, label %add, label %end
add:
  %v = trunc i64 %x to i32
  %old = atomicrmw add ptr addrspace(1) %out, i32 %v syncscope("agent") monotonic
  %new = add i32 %old, %v
  %before = mul i32 %old, %old
  %after = mul i32 %new, %new
  %step = sub i32 %after, %before
  %squares = getelementptr i64, ptr addrspace(1) %out, i32 1
  atomicrmw add ptr addrspace(1) %squares, i32 %step syncscope("agent") monotonic
  br label %end
end:)");

Words scan_result() {
  uint32_t sum = 0;
  for (uint32_t lane = 0; lane < lanes; ++lane)
    sum += lane % 3 != 0 ? static_cast<uint32_t>(own_value(lane)) : 0;
  return {sum, static_cast<uint32_t>(sum * sum)};
}

TEST(CompiledAtomics, AreRightWithEachStrategy) {
  for (const Target target : targets())
    for (const std::string strategy : {"DPP", "Iterative", "None"})
      EXPECT_EQ(
          ending(target, compile(target, scan, 2, {"-amdgpu-atomic-optimizer-strategy=" + strategy}), scan_result()),
          "ok")
          << target.chip->name << ' ' << strategy;
}

TEST(CompiledAtomics, AWrongLaneInTheScanShows) {
  for (const Target target : targets())
    EXPECT_THAT(ending(target,
                       edited(target, scan, "row_shr:4", "row_shr:3", {"-amdgpu-atomic-optimizer-strategy=DPP"}),
                       scan_result()),
                ::testing::StartsWith("wrong"))
        << target.chip->name;
}

template <class T>
T apply(std::string_view op, T old, T x) {
  using Signed = std::make_signed_t<T>;
  const std::map<std::string_view, T> results{{"add", old + x},
                                              {"sub", old - x},
                                              {"and", old & x},
                                              {"or", old | x},
                                              {"xor", old ^ x},
                                              {"nand", ~(old & x)},
                                              {"xchg", x},
                                              {"umin", std::min(old, x)},
                                              {"umax", std::max(old, x)},
                                              {"min", std::min<Signed>(old, x)},
                                              {"max", std::max<Signed>(old, x)},
                                              {"uinc_wrap", old >= x ? 0 : old + 1},
                                              {"udec_wrap", old == 0 || old > x ? x : old - 1}};
  return results.at(op);
}

/// Each lane applies every operation in turn to a word of its own, and sums what they return. `nand` is a loop round a
/// compare-and-swap.
template <class T>
void check_every_operation(std::string_view pointer, std::string_view address) {
  constexpr std::string_view ops[] = {"add",  "umax", "sub", "min", "xor",       "uinc_wrap", "or",
                                      "nand", "umin", "and", "max", "udec_wrap", "xchg",      "add"};
  constexpr uint32_t bits = 8 * sizeof(T);
  std::string body = fmt::format(R"(%local = getelementptr i64, ptr addrspace(3) @tile, i32 %me
  %low = icmp ult i32 %me, 40
  %flat_local = addrspacecast ptr addrspace(3) %local to ptr
  %flat_own = addrspacecast ptr addrspace(1) %own to ptr
  %p = {}
  store i{} 5, {} %p
  %sum0 = add i64 0, 0)",
                                 address, bits, pointer);
  for (size_t n = 0; n < std::size(ops); ++n)
    body +=
        fmt::format(R"(
  %turned{0} = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 {0})
  %v{0} = {5} i64 %turned{0} to i{1}
  %old{0} = atomicrmw {2} {3} %p, i{1} %v{0} syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  %long{0} = {6} i{1} %old{0} to i64
  %sum{4} = add i64 %sum{0}, %long{0})",
                    n, bits, ops[n], pointer, n + 1, bits == 64 ? "bitcast" : "trunc", bits == 64 ? "bitcast" : "zext");
  body += fmt::format("\n  store i64 %sum{}, ptr addrspace(1) %own", std::size(ops));
  Words expected(lanes);
  for (uint32_t lane = 0; lane < lanes; ++lane)
    for (T word = 5, n = 0; n < std::size(ops); ++n) {
      expected[lane] += word;
      word = apply<T>(ops[n], word, static_cast<T>(std::rotl(own_value(lane), static_cast<int>(n))));
    }
  for (const Target target : targets())
    EXPECT_EQ(ending(target, compile(target, kernel_of(body), 1), expected), "ok")
        << target.chip->name << ' ' << pointer << ' ' << bits;
}

TEST(CompiledAtomics, EveryOperationWorksInEveryMemory) {
  const std::pair<std::string_view, std::string_view> memories[] = {
      {"ptr addrspace(1)", "getelementptr i64, ptr addrspace(1) %own, i32 80"},
      {"ptr addrspace(3)", "getelementptr i64, ptr addrspace(3) %local, i32 1"},
      {"ptr", "select i1 %low, ptr %flat_local, ptr %flat_own"}};
  for (const auto& [pointer, address] : memories) {
    check_every_operation<uint32_t>(pointer, address);
    check_every_operation<uint64_t>(pointer, address);
  }
}

std::string exchange(std::string_view pointer, std::string_view base) {
  return kernel_of(fmt::format(R"(%mine = getelementptr i64, {0} {1}, i32 %me
  store i64 %x, {0} %mine
  {2}
  %other = sub i32 79, %me
  %theirs = getelementptr i64, {0} {1}, i32 %other
  %word = load i64, {0} %theirs
  {2}
  store i64 %word, ptr addrspace(1) %own)",
                               pointer, base, barrier));
}

const std::string through_lds = exchange("ptr addrspace(3)", "@tile");
const std::string through_buffer = exchange("ptr addrspace(1)", "%out");

Words mirrored() {
  Words words;
  for (uint32_t lane = lanes; lane-- > 0;)
    words.push_back(own_value(lane));
  return words;
}

TEST(CompiledBarriers, AreRightAndShowWhenDropped) {
  for (const Target target : targets()) {
    SCOPED_TRACE(target.chip->name);
    for (const std::string& module : {through_lds, through_buffer}) {
      for (const uint32_t level : {0, 2})
        EXPECT_EQ(ending(target, compile(target, module, level), mirrored()), "ok");
      EXPECT_NE(ending(target, edited(target, module, "s_barrier.*", ""), mirrored()), "ok");
    }
  }
}

TEST(CompiledBarriers, ShowWhenTheirWaitIsDropped) {
  constexpr std::string_view early = "shared memory is used across a barrier without a sufficient wait";
  for (const Target target : targets()) {
    SCOPED_TRACE(target.chip->name);
    const std::string waits = R"((\s*s_wait\w+ .*)+(\s*s_barrier))";
    EXPECT_THAT(ending(target, edited(target, through_lds, waits, "$2"), mirrored()), HasSubstr(early));
    if (target.chip->generation >= 10) {
      EXPECT_THAT(ending(target, edited(target, through_buffer, "s_wait(cnt_vscnt|_storecnt).*", ""), mirrored()),
                  HasSubstr(early));
    }
  }
}

TEST(CompiledBarriers, AFaultThatOnlyAnotherOrderShowsIsFound) {
  const Target target{find_chip("gfx1030"), 32};
  // The later waves read what the first has written.
  const std::string module = kernel_of(fmt::format(R"(store i64 %x, ptr addrspace(1) %own
  {}
  %first = load volatile i64, ptr addrspace(1) %out
  store i64 %first, ptr addrspace(1) %own)",
                                                   barrier));
  const Words expected(lanes, own_value(0));
  EXPECT_EQ(ending(target, compile(target, module, 2), expected), "ok");
  EXPECT_THAT(ending(target, edited(target, module, "s_barrier", ""), expected),
              HasSubstr("the waves ran from the last to the first"));
}

} // namespace
} // namespace ravel::amdgpu
