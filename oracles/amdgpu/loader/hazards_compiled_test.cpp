// Code that LLVM compiled runs with no hazard, and faults once the wait that prevents a hazard is deleted.

#include "oracles/amdgpu/loader/assembler_testing.h"
#include "oracles/amdgpu/loader/machine.h"

#include <gmock/gmock.h>

namespace ravel::amdgpu {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

constexpr Chip gfx1010{.name = "gfx1010", .generation = 10, .elf_number = 0x33};

/// The body makes `%r` from the lane's `%id`, and from `%x`, which it loads from `%p`.
std::vector<std::string> compile(Target target, std::string_view body) {
  const std::string module = fmt::format(R"(
    @lds = addrspace(3) global i32 poison
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %p = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %id
      %x = load volatile i32, ptr addrspace(1) %p
      call void @llvm.amdgcn.sched.barrier(i32 0)
      {}
      store volatile i32 %r, ptr addrspace(1) %p
      ret void
    }})",
                                         body);
  const auto listing = llvm_ir::generate_code({}, llvm_ir::module_artifact(module),
                                              {.target = {std::string(amdgpu_triple), std::string(target.chip->name),
                                                          target.lanes == 64 ? "+wavefrontsize64" : ""},
                                               .output = llvm_ir::Codegen::Output::Assembly});
  return split(listing.value(), '\n');
}

/// The message of the failure, or `ok`.
std::string ending(Machine& machine, Target target, const std::vector<std::string>& lines) {
  const uint64_t address = buffer_address(0);
  const Dispatch dispatch{.launch = {.group_size = {4, 1, 1}},
                          .arguments = {reinterpret_cast<const char*>(&address), sizeof address},
                          .buffers = {{address, std::string(256, '\0')}},
                          .steps = std::vector<uint64_t>(4)};
  const auto completion =
      machine.run(testing::assemble_listing(target, join(lines, "\n")).value(), "k", *target.chip, dispatch);
  return completion ? "ok" : completion.error().message;
}

/// Deletes in turn each line that holds `wait`. One of the deletions must cause the hazard.
void expect_caught(const Chip& chip, uint32_t lanes, std::string_view body, std::string_view wait,
                   std::string_view hazard) {
  const Target target{&chip, lanes};
  const std::vector<std::string> lines = compile(target, body);
  const std::string listing = join(lines, "\n");
  SCOPED_TRACE(listing.substr(0, listing.find("s_endpgm")));
  Machine machine;
  EXPECT_EQ(ending(machine, target, lines), "ok");
  std::vector<std::string> endings;
  for (size_t n = 0; n < lines.size(); ++n) {
    if (!lines[n].contains(wait))
      continue;
    std::vector<std::string> edited = lines;
    edited[n].clear();
    endings.push_back(ending(machine, target, edited));
  }
  EXPECT_THAT(endings, Contains(HasSubstr(hazard)));
}

void expect_nop(std::string_view chip, std::string_view body, std::string_view hazard) {
  expect_caught(*find_chip(chip), 64, body, "s_nop", hazard);
}

constexpr std::string_view chosen_lane = R"(
  %y = add i32 %x, %id
  %s = call i32 @llvm.amdgcn.readfirstlane(i32 %y)
  %r = call i32 @llvm.amdgcn.readlane(i32 %id, i32 %s))";

constexpr std::string_view division = R"(
  %f = uitofp i32 %x to float
  %g = uitofp i32 %id to float
  %c = fcmp olt float %f, %g
  %q = call float @llvm.amdgcn.div.fmas.f32(float %f, float %g, float %f, i1 %c)
  %h = call float @llvm.amdgcn.rcp.f32(float %q)
  %i = fadd float %h, %f
  %r = bitcast float %i to i32)";

constexpr std::string_view two_masks = R"(
  %c = icmp ult i32 %x, %id
  %y = select i1 %c, i32 %x, i32 %id
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %d = icmp ult i32 %y, 7
  %e = xor i1 %c, %d
  %z = add i32 %y, %id
  %r = select i1 %e, i32 %z, i32 %y)";

TEST(CompiledHazards, Gfx9) {
  for (const char* chip : {"gfx900", "gfx90a", "gfx942"}) {
    expect_nop(chip, R"(
      %a = getelementptr i32, ptr addrspace(1) %out, i32 %x
      %u = call ptr addrspace(1) @llvm.amdgcn.readfirstlane.p1(ptr addrspace(1) %a)
      %r = load volatile i32, ptr addrspace(1) %u)",
               "memory access reads");
    expect_nop(chip, chosen_lane, "lane is selected");
    expect_nop(chip, division, "v_div_fmas");
    expect_nop(chip, R"(
      %y = add i32 %x, %id
      %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %y, i32 273, i32 15, i32 15, i1 false))",
               "DPP reads");
    expect_nop(chip, R"(
      call void @llvm.amdgcn.s.setreg(i32 2305, i32 3)
      %r = call i32 @llvm.amdgcn.s.getreg(i32 2305))",
               "MODE");
    expect_nop(chip, R"(
      %v = insertelement <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 %x, i32 0
      store <4 x i32> %v, ptr addrspace(1) %p
      call void @llvm.amdgcn.sched.barrier(i32 0)
      %r = add i32 %x, 1)",
               "wide store");
  }
}

TEST(CompiledHazards, LaterGfx9) {
  expect_nop("gfx90a", R"(
    %d = call i32 @llvm.amdgcn.udot4(i32 %x, i32 %id, i32 %x, i1 false)
    %r = xor i32 %d, 5)",
             "dot product");
  expect_nop("gfx942", division, "transcendental");
  expect_nop("gfx942", chosen_lane, "VALU reads an SGPR");
  expect_nop("gfx942", chosen_lane, "lane is read from");
  expect_nop("gfx942", R"(
    %h = trunc i32 %x to i16
    %i = trunc i32 %id to i16
    %m = mul i16 %h, %i
    %z = zext i16 %m to i32
    %s = shl i32 %z, 16
    %r = xor i32 %s, %x)",
             "part of its register");
}

TEST(CompiledHazards, Gfx1010) {
  const std::string_view body = R"(
      store volatile i32 %x, ptr addrspace(3) @lds
      %c = icmp ult i32 %x, %id
      br i1 %c, label %then, label %join
    then:
      store volatile i32 %x, ptr addrspace(1) %out
      br label %join
    join:
      %r = add i32 %x, %id)";
  expect_caught(gfx1010, 32, body, "s_waitcnt_vscnt", "branch stands");
  expect_caught(gfx1010, 32, R"(
      %c = icmp ult i32 %x, %id
      br i1 %c, label %then, label %join
    then:
      store i32 %x, ptr addrspace(1) %out
      br label %join
    join:
      %r = add i32 %x, %id)",
                "s_waitcnt_depctr", "memory access reads");
}

TEST(CompiledHazards, Gfx11) {
  const Chip& chip = *find_chip("gfx1100");
  expect_caught(chip, 32, division, "s_waitcnt_depctr", "transcendental");
  expect_caught(chip, 64, R"(
      %a = add i32 %x, %id
      %w = call i32 @llvm.amdgcn.set.inactive.i32(i32 %a, i32 0)
      %s = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %w)
      %r = add i32 %s, %a)",
                "s_waitcnt_depctr", "both sides");
  expect_caught(chip, 32, R"(
      %c = icmp ult i32 %x, %id
      br i1 %c, label %then, label %join
    then:
      %y = call i32 @llvm.amdgcn.permlane16(i32 %id, i32 %x, i32 0, i32 0, i1 true, i1 false)
      br label %join
    join:
      %r = phi i32 [%y, %then], [%id, %0])",
                "v_mov_b32", "permlane follows");
}

TEST(CompiledHazards, SgprReads) {
  if (sgpr_read_hazards(llvm_ir::Toolchain().release()) == SgprReadHazards::Ignored)
    GTEST_SKIP() << "the linked LLVM lacks some of these waits";
  expect_caught(*find_chip("gfx1100"), 64, two_masks, "s_waitcnt_depctr", "lane mask");
  expect_caught(*find_chip("gfx1200"), 32, chosen_lane, "s_wait_alu", "a VALU wrote");
  expect_caught(*find_chip("gfx1200"), 64, two_masks, "s_wait_alu", "an SALU wrote");
}

} // namespace
} // namespace ravel::amdgpu
