#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/pass_names.h"
#include "oracles/llvm/toolchain/printed_modules.h"
#include "oracles/llvm/toolchain/respell.h"
#include "oracles/llvm/toolchain/toolchain.h"
#include "oracles/llvm/toolchain/tools_testing.h"
#include "support/choices.h"

#include <gmock/gmock.h>

namespace ravel::llvm_ir {
namespace {

using ::testing::HasSubstr;

/// The text as the linked library prints it after reading it.
std::string reread(std::string text) {
  const auto parsed = parse(*module_artifact(std::move(text)));
  return parsed ? (*parsed)->text() : parsed.error().message;
}

TEST(Respell, GivesEachNewFloatLiteralItsOldSpelling) {
  constexpr std::pair<std::string_view, std::string_view> literals[] = {
      {"float 3.000000e-01", "float 0x3FD3333340000000"},
      {"float 1.401300e-45", "float 0x36A0000000000000"},
      {"float -0x1.8p1", "float -3.000000e+00"},
      {"float f0x3EAAAAAB", "float 0x3FD5555560000000"},
      {"float -inf", "float 0xFFF0000000000000"},
      {"float +qnan", "float 0x7FF8000000000000"},
      {"float -nan(0x1)", "float 0xFFF8000020000000"},
      {"float +snan(0x200000)", "float 0x7FF4000000000000"},
      {"half 1.000980e+00", "half 0xH3C01"},
      {"bfloat 1.007810e+00", "bfloat 0xR3F81"},
      {"double +snan(0x1)", "double 0x7FF0000000000001"},
      {"fp128 f0x3FFF0000000000000000000000000001", "fp128 0xL00000000000000013FFF000000000000"},
      {"phi half [ +inf, %float ], [ 1.0, %b ]", "phi half [ 0xH7C00, %float ], [ 0xH3C00, %b ]"},
  };
  for (const auto& [newer, older] : literals)
    EXPECT_EQ(respell_for_linked(newer), older);
}

TEST(Respell, LeavesNamesLabelsStringsAndCommentsAlone) {
  constexpr std::string_view text =
      "float %f0x3EAAAAAB @noipa !flatten c\"float 0.3 noipa\" ; +inf\nflatten:\n0.3: i32 -1";
  EXPECT_EQ(respell_for_linked(text), text);
}

TEST(Respell, DropsTheFlagsOfAConversionThatCannotOverflow) {
  EXPECT_EQ(respell_for_linked("uitofp fast i32 %x to float"), "uitofp i32 %x to float");
  EXPECT_EQ(respell_for_linked("uitofp nnan ninf nneg <2 x i64> %x to <2 x double>"),
            "uitofp nneg <2 x i64> %x to <2 x double>");
  for (const std::string_view text : {"sitofp ninf i32 %x to half", "uitofp fast i128 %x to float"})
    EXPECT_EQ(respell_for_linked(text), text);
}

TEST(Respell, DropsNoPromise) {
  EXPECT_EQ(respell_for_linked("ptr dead_on_return(4) %p"), "ptr dead_on_return %p");
  constexpr std::string_view promises =
      "nosync newpromise(4) memory(newmem: none) \"a\"=\"b\" !new !0 [\"new\"(ptr %p)]";
  EXPECT_EQ(respell_for_linked(promises), promises);
}

TEST(Parse, ReadsWhatNewerReleasesPrint) {
  const std::string text = reread(R"(module asm(target_cpu: "gfx900")
    "s_nop 0"
    "s_nop 1"
define float @f(ptr dead_on_return(4) %p) prefalign(16) #0 {
  ret float 3.000000e-01
}
attributes #0 = { noipa denormal_fpenv(preservesign|ieee, float: dynamic) memory(read, target_mem: none) })");
  EXPECT_THAT(text, HasSubstr("module asm \"s_nop 0\"\nmodule asm \"s_nop 1\"\n"));
  EXPECT_THAT(text, HasSubstr("ret float 0x3FD3333340000000"));
  EXPECT_THAT(text, HasSubstr("target_mem0: none, target_mem1: none"));
}

TEST(Parse, SaysWhatIsStillTooNew) {
  const auto parsed = parse(*module_artifact("@a = global float +inf\n@b = global frob8 1"));
  ASSERT_FALSE(parsed);
  EXPECT_EQ(parsed.error().verdict, oracles::Verdict::Undecided);
  EXPECT_THAT(parsed.error().message, ::testing::ContainsRegex("too new for the linked LLVM.*: expected type$"));
  EXPECT_THAT(parsed.error().detail, HasSubstr(":2:13:"));
}

TEST(Parse, GetsBackEveryBitOfWhatTheNewestReleasePrints) {
  const auto folder = testing::newest_tools();
  if (!folder)
    GTEST_SKIP() << "needs scripts/get llvm-23";
  Choices choices(1);
  std::string module;
  for (int n = 0; n < 300; ++n) {
    const uint32_t bits = choices.bits32() | (n % 4 == 0 ? 0x7f80'7f80 : 0);
    module += fmt::format("@g{0} = global {{half, bfloat, float, double}} {{half 0xH{1:04X}, bfloat 0xR{1:04X}, "
                          "float bitcast (i32 {2} to float), double 0x{3:016X}}}\n",
                          n, bits & 0xffff, bits, choices.bits64());
  }
  const std::string printed = Toolchain::open(*folder)->run(module_artifact(module), {"verify"}).value()->bytes();
  const auto globals = [](const std::string& text) { return text.substr(text.find("@g0")); };
  EXPECT_EQ(globals(reread(printed)), globals(reread(module)));
}

TEST(PassName, IsTheSameHoweverAPassIsReported) {
  for (const char* reported : {"early-cse", "early-cse<memssa>", "EarlyCSEPass"})
    EXPECT_EQ(pass_name(reported), "early-cse");
  EXPECT_EQ(pass_name("Machine code sinking"), "machine-sink");
  EXPECT_EQ(pass_name("lowerswitch"), "lower-switch");
  EXPECT_EQ(pass_name("prolog-epilog"), pass_name("Prologue/Epilogue Insertion & Frame Finalization"));
  EXPECT_EQ(pass_name("My Own Pass"), "My Own Pass");
  EXPECT_EQ(running_pass("1.\tRunning pass 'Function Pass Manager' on module\n2.\tRunning pass 'B' on function"), "B");
  EXPECT_EQ(running_pass("2.\tRunning pass \"gvn<>\" on function \"f\""), "gvn<>");
}

TEST(PrintedModules, AreTakenApartFromMessages) {
  const std::string module = "; ModuleID = 'a'\n\n; Function Attrs: cold\ndefine void @f() {\nlabel:\n  ret void\n}\n";
  const std::string errors = module + module + "; *** Banner ***\n" + module + "PHI nodes are wrong!\n  %x = phi\n";
  const PrintedModules printed = printed_modules(errors);
  ASSERT_EQ(printed.modules.size(), 3U);
  for (const auto& found : printed.modules)
    EXPECT_EQ(found.text, module);
  EXPECT_EQ(printed.modules[2].before, "; *** Banner ***\n");
  EXPECT_EQ(printed.rest, "PHI nodes are wrong!\n  %x = phi\n");
  EXPECT_TRUE(printed_modules(module.substr(0, module.size() - 3)).modules.empty());
}

} // namespace
} // namespace ravel::llvm_ir
