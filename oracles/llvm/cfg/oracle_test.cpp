#include "oracles/llvm/cfg/oracle.h"
#include "oracles/oracle_testing.h"
#include "oracles/reproducing/script.h"
#include "support/features.h"
#include "support/files.h"
#include "support/text.h"

#include <gmock/gmock.h>

#include <set>

namespace ravel::oracles {
namespace {

using ::testing::HasSubstr;
using testing::must;

const OracleInfo info = llvm_cfg_oracle();

Oracle& linked() {
  static const auto oracle = must(info.open({}));
  return *oracle;
}

Oracle& tools() {
  static const auto oracle = must(info.open({.paths = {{"llvm", RAVEL_LLVM_TOOLS}}}));
  return *oracle;
}

/// A switch into both entries of a cycle that has two exits.
Request tangled(Settings settings = {}) {
  return testing::request(info, ir::testing::parse(R"(
    group_size 3 1 1
    func @main -> i32 {
    ^entry:
      %id: i32 = lane_id 0
      %one: i32 = const 1
      %limit: i32 = const 1234
      switch %id, ^a(%id), 1: ^b(%one)
    ^a(%x: i32):
      %y: i32 = add %x, %one
      %low: i1 = ult %y, %limit
      cond_br %low, ^next, ^left
    ^next:
      br ^b(%y)
    ^b(%p: i32):
      %q: i32 = shl %p, %one
      %small: i1 = ult %q, %limit
      cond_br %small, ^back, ^right
    ^back:
      br ^a(%q)
    ^left:
      return %y
    ^right:
      return %q
    })"),
                          std::move(settings));
}

Request file(std::string text, Settings settings = {}) {
  return {Input::from_bytes(Format::LlvmText, std::move(text), "user.ll"),
          with_fallbacks(std::move(settings), info.settings)};
}

testing::Fault replacing(std::string from, std::string to) {
  return [from = std::move(from), to = std::move(to)](ArtifactPtr module) {
    std::string text = module->bytes();
    return make_artifact(Format::LlvmText, text.replace(text.find(from), from.size(), to));
  };
}

std::string summary(const Outcome& outcome) {
  return outcome.failed() ? fmt::format("{} in {}", name(outcome.kind), outcome.blame)
                          : std::string(name(outcome.verdict));
}

TEST(LlvmCfg, PassesASoundRunInEveryForm) {
  for (const Settings& settings : {Settings{}, {{"target", "amdgpu"}}, {{"values", "slots"}}, {{"form", "structured"}}})
    EXPECT_EQ(check(linked(), tangled(settings)), pass());
  EXPECT_EQ(check(tools(), tangled()), pass());
}

TEST(LlvmCfg, BlamesThePassAfterWhichAFaultIsPlanted) {
  const auto planted = [](std::string_view stage, const char* to) {
    return summary(testing::check_with_fault(linked(), tangled(), stage, replacing(", 1234", to)));
  };
  EXPECT_EQ(planted("mergereturn", ", 12"), "wrong-result in mergereturn");
  EXPECT_EQ(planted("structurizecfg", ", poison"), "poison in structurizecfg");
  EXPECT_EQ(planted("llvm", ", 12"), "internal");
  EXPECT_EQ(planted("llvm", ", %nothing"), "internal");
}

TEST(LlvmCfg, HoldsEachPassToItsPromise) {
  const std::pair<std::string, std::string> broken[] = {
      {"lower-switch", "a switch is left"},
      {"mergereturn", "a second return is left"},
      {"fix-irreducible", "an irreducible cycle is left"},
      {"unify-loop-exits", "a loop with several exit blocks is left"}};
  const Request request = tangled({{"passes", "lower-switch,fix-irreducible,unify-loop-exits,mergereturn"}});
  for (const auto& [pass, message] : broken) {
    Plan plan = must(make_plan(linked(), request));
    std::ranges::find(plan.stages, pass, &Stage::name)->transform = [](ArtifactPtr module) { return module; };
    const Outcome outcome = run_plan(plan, request.input);
    EXPECT_EQ(summary(outcome), "invalid-output in " + pass);
    EXPECT_EQ(outcome.message, message);
  }
}

TEST(LlvmCfg, SkipsRatherThanBreakAPrecondition) {
  const auto reason = [](const char* passes) { return check(linked(), tangled({{"passes", passes}})).message; };
  EXPECT_EQ(reason("fix-irreducible"), "fix-irreducible cannot take a switch");
  EXPECT_EQ(reason("function(lowerswitch,structurizecfg)"), "structurizecfg cannot take an irreducible cycle");
  EXPECT_EQ(reason("lower-switch,fix-irreducible,structurizecfg"),
            "structurizecfg cannot take a loop with several exit blocks");
}

TEST(LlvmCfg, RunsEveryPassThatItDrawsAloneAndAfterAnother) {
  for (const std::string& pass : std::ranges::find(info.settings, "passes", &SettingSpec::name)->items)
    for (const std::string& list : {pass, "sroa," + pass + ",sroa"}) {
      const Request request = tangled({{"passes", list}});
      EXPECT_TRUE(linked().offers("passes", list)) << list;
      EXPECT_THAT(summary(check(linked(), request)), ::testing::AnyOf("pass", "skipped")) << list;
    }
}

TEST(LlvmCfg, ChecksAnyCommand) {
  const auto run = [](const char* command) { return summary(check(linked(), tangled({{"command", command}}))); };
  EXPECT_EQ(run("cat"), "pass");
  EXPECT_EQ(run("sed 's/, 1234/, 12/'"), "wrong-result in command");
  EXPECT_EQ(run("sed 's/br label %b3/br label %b1/'"), "invalid-output in command");
  EXPECT_EQ(
      run("sed 's/br label %b1/br i1 false, label %b4, label %b1/; s/= add i32 \\(%v[0-9]*\\), 1$/= mul i32 \\1, 0/'"),
      "hang in command");
  EXPECT_EQ(run("exit 3"), "crash in command");
  EXPECT_EQ(run("./no-such-program"), "undecided");
}

TEST(LlvmCfg, RefusesSettingsThatCannotWorkOnACase) {
  EXPECT_TRUE(linked().admit(tangled({{"command", "cat"}})));
  EXPECT_THAT(linked().admit(tangled({{"command", "exit 3"}})).error().message,
              ::testing::HasSubstr("even on an empty function"));
  EXPECT_THAT(linked().admit(tangled({{"function", "f"}})).error().message,
              ::testing::HasSubstr("function= applies only to a file"));
}

TEST(LlvmCfg, TheReproducerRunsWithoutRavel) {
  const auto run = [](const Request& request) {
    const Reproducer reproducer = must(must(make_plan(tools(), request)).reproducer({}));
    EXPECT_THAT(reproducer.text, ::testing::StartsWith("; RUN: opt "));
    return run_beside(reproducer, reproducer.command).value();
  };
  Request request = tangled({{"passes", "loop-rotate,instcombine,globaldce,lower-switch"}});
  EXPECT_FALSE(run(request).failed);
  request.input.reference.traces[2].back().value = 5;
  EXPECT_THAT(run(request).output, HasSubstr("lane 2, word 2: expected 5, got "));
}

TEST(LlvmCfg, ChecksAUsersFile) {
  const std::string text = "\xEF\xBB\xBF"
                           "define i32 @f(i32 %x) {\r\n\tswitch i32 %x, label %a [ i32 3, label %b ]\r\na:\r\n ret i32 "
                           "10\r\nb:\r\n ret i32 20\r\n}\r\n";
  for (Oracle* oracle : {&linked(), &tools()}) {
    const Request request = file(text);
    EXPECT_TRUE(oracle->admit(request));
    EXPECT_EQ(summary(check(*oracle, request)), "pass");
    const Outcome outcome = testing::check_with_fault(*oracle, request, "mergereturn", replacing("[ 20,", "[ 21,"));
    EXPECT_EQ(summary(outcome), "wrong-result in mergereturn");
    EXPECT_EQ(outcome.detail, "input:    @f(%x = 3)\nexpected: 20\nactual:   21\nwith function=f,args=3");
  }
}

/// The passes are replaced by an edit of the text.
Outcome check_edited(const std::string& text, std::string_view edit) {
  Request request = file(text);
  request.settings["command"] = fmt::format("sed '{}'", edit);
  return check(linked(), request);
}

TEST(LlvmCfg, ChoosesValuesForUndefinedOperands) {
  const std::string text = R"(define internal i32 @count() {
entry:
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %n, 1
  br i1 undef, label %loop, label %end
end:
  ret i32 %n
}
define void @f() {
  %n = call i32 @count()
  %third = icmp eq i32 %n, 3
  %word = select i1 %third, i32 777, i32 0
  store i32 %word, ptr poison
  ret void
})";
  EXPECT_EQ(check(linked(), file(text)).facts.coverage, (Coverage{4, 4}));
  // The pass may take either way of the branch as it is written.
  EXPECT_TRUE(check_edited(text, "s/i1 undef/i1 false/").passed());
  const Outcome wrong = check_edited(text, "s/777/778/");
  EXPECT_EQ(summary(wrong), "wrong-result in command");
  EXPECT_THAT(wrong.detail, HasSubstr("with completed=only,function=f"));
}

TEST(LlvmCfg, ReproducesACrashWithTheModuleThatCrashed) {
  Request request = file("define void @f() {\nbr i1 undef, label %a, label %b\na:\nbr label %b\nb:\nret void\n}");
  for (const auto& [crashing, keeps_undef] : {std::pair{"br i1 undef", true}, {"br i1 %", false}}) {
    request.settings["command"] = fmt::format("sed '/{}/q3'", crashing);
    const Outcome crash = check(linked(), request);
    ASSERT_EQ(summary(crash), "crash in command");
    const Plan plan = oracles::testing::must(make_plan(linked(), request));
    const std::string text = oracles::testing::must(plan.reproducer({crash})).text;
    EXPECT_EQ(text.contains("br i1 undef, label"), keeps_undef) << text;
  }
}

TEST(LlvmCfg, DoesNotJudgeACommandByLifetimesThatItCannotRead) {
  const std::string text = R"(declare void @llvm.lifetime.end.p0(i64, ptr)
define void @f(ptr %p) {
  store i32 7, ptr %p
  call void @llvm.lifetime.end.p0(i64 4, ptr %p)
  ret void
})";
  EXPECT_FALSE(check_edited(text, "/store/d").failed());
}

TEST(LlvmCfg, ComparesThePathOfAFunctionWithNoEffect) {
  const std::string text = "define void @f(i1 %c) {\nbr i1 %c, label %a, label %b\na:\nbr label %b\nb:\nret void\n}";
  EXPECT_TRUE(check_edited(text, "").passed());
  EXPECT_TRUE(check_edited(text, "s/label %a, label %b/label %b, label %a/").failed());
}

TEST(LlvmCfg, RefusesBadInputWithLlvmsMessage) {
  for (Oracle* oracle : {&linked(), &tools()}) {
    EXPECT_THAT(oracle->admit(file("define void @f() {\n  frob\n}")).error().message,
                ::testing::ContainsRegex("^user.ll:2:3: .*expected instruction opcode"));
    EXPECT_THAT(oracle->admit(file("define i32 @f() {\n %x = add i32 %x, 1\n ret i32 %x\n}")).error().message,
                HasSubstr("Only PHI nodes may reference their own value"));
    EXPECT_THAT(oracle->offers("passes", "sroa,frob").error().message, HasSubstr("'frob'"));
  }
  EXPECT_THAT(info.open({.paths = {{"llvm", "no/such/folder"}}}).error().message, HasSubstr("no/such/folder/opt"));
}

TEST(LlvmCfg, APassesDiagnosticOnAFileIsBadInput) {
  Request request = file(R"(define void @f() "amdgpu-flat-work-group-size"="many" { ret void })");
  request.settings["target"] = "amdgpu";
  request.settings["passes"] = "default<O2>";
  for (Oracle* oracle : {&linked(), &tools()})
    EXPECT_TRUE(check(*oracle, request).bad_input) << check(*oracle, request);
}

TEST(LlvmCfg, FindsTheKnownBugsOfLlvm22) {
  if (!linked().version().starts_with("LLVM 22."))
    GTEST_SKIP() << "needs the bugs in LLVM 22";
  const auto run = [&](const char* name) {
    return summary(check(linked(), file(must(read_file(Path("corpus/files") / name)))));
  };
  EXPECT_EQ(run("fix-irreducible-invalid-phi.ll"), "invalid-output in fix-irreducible");
  EXPECT_EQ(run("fix-irreducible-wrong-value.ll"), "wrong-result in fix-irreducible");
  EXPECT_EQ(run("structurizecfg-hoist.ll"), "wrong-result in structurizecfg");
}

TEST(Features, ComeOnlyFromWhatAPassChanges) {
  const auto features = [](std::string passes) {
    static std::set<uint64_t> noted;
    feature_sink = [](uint64_t feature) { noted.insert(feature); };
    EXPECT_TRUE(check(linked(), tangled({{"passes", std::move(passes)}})).passed());
    feature_sink = nullptr;
    return std::exchange(noted, {});
  };
  const std::set<uint64_t> lowered = features("lower-switch");
  EXPECT_FALSE(lowered.empty());
  EXPECT_EQ(features("lower-switch,lower-switch"), lowered);
  EXPECT_GT(features("lower-switch,fix-irreducible").size(), lowered.size());
}

} // namespace
} // namespace ravel::oracles
