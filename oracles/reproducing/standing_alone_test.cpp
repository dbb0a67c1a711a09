#include "oracles/reproducing/standing_alone.h"

#include <gtest/gtest.h>

namespace ravel::oracles {
namespace {

TEST(StandingAlone, RefusesEverySpellingOfAnInclude) {
  for (const char* source : {"#include \"x\"\n#error x", "# 1 \"x.h\" 1 3\n  #  include <x>", "#inc\\\nlude \"x\"",
                             "#inc\\ \r\nlude \"x\"", "%:import \"x\"", "?\?=embed \"x\"",
                             "# /* a\n// b\n*/ include \"x\"", "// a\r#include \"x\"", "/*\n// */ #include \"x\""})
    EXPECT_FALSE(refuse_includes(source, "k.cl")) << source;
  for (const char* source : {"// #include \"x\"\nint a;", "// a \\\n#include \"x\"", "int /* a */ included;"})
    EXPECT_TRUE(refuse_includes(source, "k.cl")) << source;
}

TEST(StandingAlone, DroppingCommentsKeepsTheProgram) {
  EXPECT_EQ(without_line_comments("  // a \\\n#include \"x\"\nint a;\r\n/* old:\n// b; */\n#define A \\\n// c\n"),
            "int a;\n/* old:\n// b; */\n#define A \\\n// c\n");
}

TEST(StandingAlone, RefusesAssemblyThatCouldReadAFile) {
  for (const char* module :
       {R"(module asm ".incbin \22x\22")", R"(call void asm "\2EINCLUDE\22x\22", ""())", R"(module asm ".irp x, bin")"})
    EXPECT_FALSE(refuse_assembly_includes(module, "k.ll")) << module;
  for (const char* module :
       {"; CHECK: \".include\"\ncall void asm \"s_nop 0\", \"\"()", R"(module asm ".included_symbol:")"})
    EXPECT_TRUE(refuse_assembly_includes(module, "k.ll")) << module;
}

} // namespace
} // namespace ravel::oracles
