#include "ir/oracle_choice.h"
#include "oracles/amdgpu/loader/assembler_testing.h"
#include "oracles/amdgpu/oracle.h"
#include "oracles/emulator/chip.h"
#include "oracles/oracle_testing.h"
#include "oracles/reproducing/script.h"
#include "support/files.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using ::testing::HasSubstr;
using testing::must;

/// Lanes leave a loop at different times, having called a function that reads ids in two dimensions.
constexpr std::string_view looping_case = R"(
group_size 2 2 1
group_count 1 1 2
input 5
func @main -> i32 {
^entry:
  %x: i32 = lane_id 0
  %step: i32 = input 0
  br ^loop(%x)
^loop(%n: i32):
  %ids: i32 = call @ids(%n)
  emit %ids
  %next: i32 = add %n, %step
  %more: i1 = ule %next, %step
  cond_br %more, ^loop(%next), ^done
^done:
  return %next
}
func @ids -> i32 {
^entry(%n: i32):
  %y: i32 = lane_id 1
  %z: i32 = group_id 2
  %both: i32 = shl %y, %z
  %all: i32 = add %both, %z
  %sum: i32 = add %all, %n
  return %sum
})";

constexpr std::string_view scaling_kernel = R"(
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @scale(ptr addrspace(1) %data, i8 %factor, i64 %bias) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %old = load i32, ptr addrspace(1) %place
  %wide = zext i8 %factor to i32
  %product = mul i32 %old, %wide
  %narrow = trunc i64 %bias to i32
  %new = add i32 %product, %narrow
  store i32 %new, ptr addrspace(1) %place
  ret void
})";

Settings settings(std::string_view text) {
  return must(ir::parse_oracle_choice(fmt::format("amdgpu:{}", text))).settings;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  const size_t at = text.find(from);
  if (at == std::string::npos)
    throw std::invalid_argument(fmt::format("no '{}' in:\n{}", from, text));
  return text.replace(at, from.size(), to);
}

class Amdgpu : public ::testing::Test {
protected:
  Request looping(std::string_view text) const {
    return testing::request(info, ir::testing::parse(looping_case), settings(text));
  }
  Request user(std::string_view module, std::string_view text) const {
    return {Input::from_bytes(Format::LlvmText, std::string(module), "k.ll"),
            with_fallbacks(settings(text), info.settings)};
  }

  std::string refusal(std::string_view module, std::string_view text) {
    const Result<> admitted = oracle->admit(user(module, text));
    return admitted ? "admitted" : admitted.error().message;
  }

  /// Checks with the backend's assembly edited. Each line that holds `needle` becomes `line`.
  Outcome check_edited(const Request& request, std::string_view needle, std::string_view line) {
    const amdgpu::Chip* chip = amdgpu::find_chip(request.settings.at("cpu"));
    Plan plan = must(make_plan(*oracle, request));
    testing::plant(plan, "amdgpu", [&](const ArtifactPtr& object) {
      std::string edited;
      for (const std::string& old : split(object->text(), '\n'))
        edited += fmt::format("{}\n", old.contains(needle) ? line : old);
      return make_artifact(Format::Object,
                           amdgpu::testing::assemble_listing({chip, chip->has_wave32() ? 32U : 64U}, edited).value());
    });
    return run_plan(plan, request.input);
  }

  OracleInfo info = amdgpu_oracle();
  std::unique_ptr<Oracle> oracle = must(info.open({}));
};

TEST_F(Amdgpu, PassesInEveryPipelineOnEveryChip) {
  for (const amdgpu::Chip& chip : amdgpu::chips)
    for (const char* rest :
         {"opt=0,values=slots", "wave=64,isel=global,verify=on", "pipeline=default,opt=3,graph=structured",
          "pipeline=thinlto,opt=1,inline=off", "pipeline=lto,inline=off,registers=few"})
      EXPECT_EQ(check(*oracle, looping(fmt::format("cpu={},{}", chip.name, rest))), pass()) << chip.name << ' ' << rest;
}

TEST_F(Amdgpu, DrawsOnlyWaveSizesThatTheChipHas) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    Choices choices(seed);
    EXPECT_TRUE(amdgpu::find_chip(oracle->draw(choices, settings("wave=32")).at("cpu"))->has_wave32());
    EXPECT_EQ(oracle->draw(choices, settings("cpu=gfx942")).at("wave"), "64");
  }
}

TEST_F(Amdgpu, CatchesAForgedAttribute) {
  constexpr std::string_view module = R"(
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workgroup.id.z()
define amdgpu_kernel void @k(ptr addrspace(1) %out) ATTRIBUTES {
  call void @mark(ptr addrspace(1) %out)
  ret void
}
define internal void @mark(ptr addrspace(1) %out) noinline {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %place = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %z, i32 %y
  store i32 1, ptr addrspace(1) %place
  ret void
})";
  // These two attributes are true. Without them LLVM sets up the y id for the sake of z, and a group's id for the sake
  // of its cluster's.
  constexpr std::string_view sound = R"("amdgpu-no-workitem-id-z" "amdgpu-no-cluster-id-z")";
  for (const amdgpu::Chip& chip : amdgpu::chips)
    for (const std::string_view forged : {"", R"("amdgpu-no-workgroup-id-z")", R"("amdgpu-no-workitem-id-y")"}) {
      // A planted pass forges the attribute. In the user's own file it would be a broken promise, and no bug.
      const Request request =
          user(replaced(std::string(module), "ATTRIBUTES", sound),
               fmt::format("cpu={},pipeline=default,opt=0,launch=1x2/1x1x2,args=zeros(4)", chip.name));
      const Outcome outcome = testing::check_with_fault(*oracle, request, "optimized", [&](const ArtifactPtr& output) {
        return make_artifact(Format::LlvmText, replaced(output->bytes(), "\"amdgpu-no-cluster",
                                                        fmt::format("{} \"amdgpu-no-cluster", forged)));
      });
      EXPECT_EQ(outcome.verdict, forged.empty() ? Verdict::Pass : Verdict::Fail) << chip.name << forged << outcome;
    }
}

TEST_F(Amdgpu, CatchesADeletedWait) {
  for (const amdgpu::Chip& chip : amdgpu::chips) {
    const Request request = user(scaling_kernel, fmt::format("cpu={},launch=4,args=[1 2 3 4],2,0", chip.name));
    EXPECT_EQ(check_edited(request, "no such line", "").verdict, Verdict::Pass) << chip.name;
    for (const char* wait : chip.generation >= 12 ? std::array{"loadcnt", "kmcnt"} : std::array{"vmcnt", "lgkmcnt"}) {
      const Outcome outcome = check_edited(request, wait, "s_nop 0");
      EXPECT_EQ(outcome.kind, Kind::Fault) << chip.name << ' ' << wait << ": " << outcome;
      EXPECT_EQ(outcome.message, "a loaded value is used before a sufficient wait");
    }
  }
}

TEST_F(Amdgpu, CatchesAnExecThatIsNotRestored) {
  const Outcome outcome = check_edited(looping("inline=off"), "s_or_b32 exec_lo, exec_lo", "s_nop 0");
  EXPECT_EQ(outcome.kind, Kind::WrongResult) << outcome;
  EXPECT_TRUE(outcome.failed());
  EXPECT_EQ(outcome.blame, "amdgpu");
}

TEST_F(Amdgpu, CatchesALoopThatNoLaneLeaves) {
  const Outcome outcome = check_edited(looping("inline=off"), "s_andn2_b32 exec_lo", "s_nop 0");
  EXPECT_EQ(outcome.kind, Kind::Hang) << outcome;
}

TEST_F(Amdgpu, DoesNotJudgeAnInstructionThatDoesNotEncodeBack) {
  // The first instruction is `v_mul_lo_u32 v0, v0, v0` with a bit of op_sel set, which the disassembler does not print.
  const Request request = user(scaling_kernel, "launch=4");
  const Outcome outcome = check_edited(request, "s_endpgm", ".long 0xd5690800, 0x00020100\ns_endpgm");
  EXPECT_EQ(outcome.verdict, Verdict::Undecided) << outcome;
  EXPECT_THAT(outcome.message, HasSubstr("may have misread a v_mul_lo_u32"));
  EXPECT_EQ(check_edited(request, "s_endpgm", ".long 0xd5690000, 0x00020100\ns_endpgm").verdict, Verdict::Pass);
}

TEST_F(Amdgpu, BlamesAPipelineThatGoesWrong) {
  for (const auto& [pipeline, stage] :
       {std::pair("default", "optimized"), {"lto", "pre-link"}, {"thinlto", "post-link"}}) {
    const Outcome outcome = testing::check_with_fault(
        *oracle, looping(fmt::format("pipeline={}", pipeline)), stage, [](const ArtifactPtr& module) {
          return make_artifact(Format::LlvmText, replaced(module->bytes(), "store i32 3,", "store i32 1,"));
        });
    EXPECT_TRUE(outcome.failed()) << outcome;
    EXPECT_EQ(outcome.blame, stage);
  }
}

TEST_F(Amdgpu, ShowsTheInstructionThatStoredAWrongValue) {
  const Outcome outcome = testing::check_with_fault(*oracle, looping(""), "amdgpu", [&](const ArtifactPtr& /*object*/) {
    Request other = looping("");
    other.input = must(Input::from_case(ir::testing::parse(replaced(std::string(looping_case), "shl", "lshr"))));
    return must(run_until(must(make_plan(*oracle, other)), other.input, "amdgpu"));
  });
  EXPECT_EQ(outcome.message, "lane 6, entry 0: expected emit 3, got emit 1") << outcome;
  EXPECT_THAT(outcome.detail,
              ::testing::ContainsRegex(R"(word 2 .*stored by lane 6, kernel\+0x[0-9a-f]+: global_store_)"));
}

TEST_F(Amdgpu, ChecksAUsersKernel) {
  EXPECT_EQ(check(*oracle, user(scaling_kernel, "launch=100")).verdict, Verdict::Pass);
  EXPECT_EQ(
      check(*oracle, user(scaling_kernel, "cpu=gfx942,pipeline=lto,launch=3,args=random(3),-128,0x100000001")).verdict,
      Verdict::Pass);
  // Both groups update the same words.
  EXPECT_THAT(check(*oracle, user(scaling_kernel, "launch=4/2")).message, HasSubstr("lanes race"));
  EXPECT_THAT(check(*oracle, user(scaling_kernel, "launch=4,args=zeros(3),1,1")).message,
              HasSubstr("own IR is undefined"));
  EXPECT_EQ(check(*oracle, user(replaced(std::string(scaling_kernel), "mul", "udiv"), "launch=1,args=[9],3,0")).verdict,
            Verdict::Pass);
}

TEST_F(Amdgpu, RefusesBadInput) {
  EXPECT_EQ(refusal(scaling_kernel, "kernel=@scale,flags=-mattr=+cumode -amdgpu-enable-vopd=false"), "admitted");
  EXPECT_THAT(refusal("define oops", ""), HasSubstr("k.ll:1:8"));
  EXPECT_THAT(refusal("define void @f() { ret void }", ""), HasSubstr("no amdgpu_kernel"));
  EXPECT_THAT(refusal(scaling_kernel, "kernel=other"), HasSubstr("one of the module's kernels: scale"));
  EXPECT_THAT(refusal(scaling_kernel, "args=1,2"), HasSubstr("2 values, and @scale has 3 parameters"));
  EXPECT_THAT(refusal(scaling_kernel, "args=[1],256,0"),
              HasSubstr("for i8 %factor: '256' is not an integer of 8 bits"));
  EXPECT_THAT(refusal(scaling_kernel, "args=zeros(99999999999),1,0"), HasSubstr("at most 4194304 words"));
  for (const char* launch : {"0", "2x", "1x1x1x1", "1025", "32x33", "1024/65", "1/1/1", "/", "-1"})
    EXPECT_THAT(refusal(scaling_kernel, fmt::format("launch={}", launch)), HasSubstr("is not SIZE")) << launch;
  EXPECT_THAT(refusal(scaling_kernel, "flags=-no-such-flag"), HasSubstr("no option '-no-such-flag'"));
  EXPECT_THAT(refusal(scaling_kernel, "flags=-mattr=+nothing"), HasSubstr("no feature '+nothing'"));
}

TEST_F(Amdgpu, RunsAKernelOnlyAsItsAttributesAllow) {
  const auto marked = [](std::string_view attributes) {
    return replaced(std::string(scaling_kernel), "%bias) {", fmt::format("%bias) {} {{", attributes)) +
           "\n!0 = !{i32 1, i32 1, i32 1}";
  };
  // One lane alone cannot race, and LLVM folds its id to 0.
  for (const char* size : {R"("amdgpu-flat-work-group-size"="1,1")", "!reqd_work_group_size !0"}) {
    const std::string module = marked(fmt::format(R"("amdgpu-max-num-workgroups"="1,1,1" {})", size));
    EXPECT_EQ(check(*oracle, user(module, "")).verdict, Verdict::Pass) << size;
    EXPECT_THAT(refusal(module, "launch=2"), HasSubstr("the kernel's")) << size;
    EXPECT_THAT(refusal(module, "launch=1/2"), HasSubstr("more groups than")) << size;
  }
  EXPECT_EQ(refusal(marked(R"("target-cpu"="gfx90a")"), "cpu=gfx90a"), "admitted");
  const std::string for_gfx1100 = fmt::format("target triple = \"amdgpu11.00-amd-amdhsa\"\n{}", scaling_kernel);
  for (const char* settings : {"cpu=gfx900,launch=8", "cpu=gfx1100,launch=8"})
    EXPECT_EQ(check(*oracle, user(for_gfx1100, settings)).verdict, Verdict::Pass);
  EXPECT_THAT(refusal(scaling_kernel, "flags=-mcpu=gfx900"), HasSubstr("set cpu="));
}

TEST_F(Amdgpu, AFlagLastsForOneCheck) {
  const auto assembly = [&](std::string_view text) {
    const Request request = looping(text);
    return must(run_until(must(make_plan(*oracle, request)), request.input, "amdgpu"))->text();
  };
  EXPECT_THAT(assembly("cpu=gfx1100,flags=-amdgpu-enable-delay-alu=false"), Not(HasSubstr("s_delay_alu")));
  EXPECT_THAT(assembly("cpu=gfx1100"), HasSubstr("s_delay_alu"));
}

TEST_F(Amdgpu, LogsInstructionsWhenAsked) {
  Request request = looping("");
  std::string log;
  request.log = [&](std::string_view line) { log += std::string(line) + "\n"; };
  EXPECT_EQ(check(*oracle, request), pass());
  EXPECT_THAT(log, HasSubstr("wave of lanes 4 to 7:\nkernel+0x0 "));
  EXPECT_THAT(log, HasSubstr("exec=00000005"));

  // The runs that look for the blame stay out of it.
  log.clear();
  EXPECT_TRUE(check_edited(request, "global_store", "s_nop 0").failed());
  EXPECT_THAT(log, Not(HasSubstr("global_store")));
}

TEST_F(Amdgpu, TheToolsAndTheReproducerGiveTheLinkedLibrarysCode) {
  const auto tools = must(info.open({.paths = {{"llvm", RAVEL_LLVM_TOOLS}}}));
  for (const char* pipeline : {"backend", "default", "thinlto", "lto"}) {
    const Request request = looping(fmt::format("cpu=gfx1200,wave=64,inline=off,pipeline={}", pipeline));
    const Plan plan = must(make_plan(*tools, request));
    EXPECT_EQ(run_plan(plan, request.input), pass()) << pipeline;

    const Reproducer reproducer = must(plan.reproducer({}));
    EXPECT_THAT(reproducer.text, ::testing::StartsWith("; RUN: "));
    const oracles::CommandRun ran = run_beside(reproducer, reproducer.command).value();
    const std::string linked = must(run_until(must(make_plan(*oracle, request)), request.input, "amdgpu"))->text();
    const auto code = [](const std::string& assembly) {
      const size_t start = assembly.find("\nkernel:");
      return assembly.substr(start, assembly.find("s_endpgm") - start);
    };
    EXPECT_EQ(code(ran.output), code(linked));
  }
}

TEST_F(Amdgpu, BlamesTheToolsRefusalAsTheLibrarysWouldBe) {
  if (!oracle->version().starts_with("LLVM 22."))
    GTEST_SKIP() << "needs the bug in LLVM 22";
  const ir::Case subject =
      must(ir::parse_case(must(read_file("corpus/regressions/amdgpu-global-isel-fold-barrier.rvl"))));
  const Request request = testing::request(info, subject, subject.oracle->settings);
  EXPECT_EQ(check(*must(info.open({.paths = {{"llvm", RAVEL_LLVM_TOOLS}}})), request).blame, "legalizer");
}

TEST_F(Amdgpu, DoesNotBlameThePaddingOfAShortVector) {
  if (!oracle->version().starts_with("LLVM 22."))
    GTEST_SKIP() << "needs the bug in LLVM 22";
  const ir::Case subject =
      must(ir::parse_case(must(read_file("corpus/regressions/llvm-fix-irreducible-latch-after-padding.rvl"))));
  EXPECT_EQ(check(*oracle, testing::request(info, subject, subject.oracle->settings)).blame, "fix-irreducible");
}

TEST_F(Amdgpu, JudgesTheIrOfAnExpandedDivision) {
  if (!oracle->version().starts_with("LLVM 22."))
    GTEST_SKIP() << "needs the bug in LLVM 22";
  const ir::Case subject = must(ir::parse_case(must(read_file("corpus/regressions/amdgpu-divide-24.rvl"))));
  EXPECT_EQ(check(*oracle, testing::request(info, subject, subject.oracle->settings)).blame, "amdgpu-codegenprepare");
}

TEST_F(Amdgpu, ReportsAKnownHang) {
  if (!oracle->version().starts_with("LLVM 22."))
    GTEST_SKIP() << "needs the bug in LLVM 22";
  const Request request = user(must(read_file("corpus/files/amdgpu-hang.ll")), "");
  for (const Tools& tools : {Tools{}, Tools{.paths = {{"llvm", RAVEL_LLVM_TOOLS}}}}) {
    const Outcome outcome = check(*must(info.open(tools)), request);
    EXPECT_EQ(outcome.kind, Kind::Hang) << outcome;
    EXPECT_EQ(outcome.blame, "fix-irreducible");
  }
}

} // namespace
} // namespace ravel::oracles
