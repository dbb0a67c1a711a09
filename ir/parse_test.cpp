#include "ir/case_testing.h"
#include "ir/oracle_choice.h"
#include "ir/print.h"
#include "support/choices.h"
#include "support/files.h"

#include <gtest/gtest.h>

namespace ravel::ir {
namespace {

std::string manual_example() {
  const std::string page = read_file("docs/case-format.md").value();
  const size_t start = page.find("```\n") + 4;
  return page.substr(start, page.find("```", start) - start);
}

std::string message(std::string_view text) {
  const auto parsed = parse_valid_case(text, "f.rvl");
  return parsed ? "no error" : parsed.error().message;
}

std::string in_main(std::string_view body) {
  return message(fmt::format("ravel 1\nfunc @main -> i32 {{\n^e:\n{}\n}}", body));
}

TEST(Parse, ReadsTheManualsExampleAndItsOwnPrinting) {
  const Case subject = parse_valid_case(manual_example()).value();
  EXPECT_EQ(to_string(testing::traces(subject)[0]), "yield 3, yield 2, yield 1, result 30");
  EXPECT_EQ(parse_case(print(subject)).value(), subject);
}

TEST(Parse, ReadsAFileAsPeopleSaveIt) {
  std::string saved = "\xEF\xBB\xBF; größer\r\n\r\n";
  for (char c : manual_example())
    saved += c == '\n' ? " \r\n\r\n" : c == ' ' ? "\t" : std::string(1, c);
  EXPECT_EQ(parse_case(saved).value(), parse_case(manual_example()).value());
}

TEST(Parse, NamesTheLineColumnAndCause) {
  EXPECT_EQ(message(""), "f.rvl:1:1: expected 'ravel 2', with which a case starts, found the end of the line");
  EXPECT_EQ(message("ravel 3"), "f.rvl:1:7: the case is in format 3, newer than this Ravel's 2; upgrade Ravel");
  EXPECT_EQ(message("ravel 1\ninput 1 2 3\n\n"),
            "f.rvl:2:1: there are 3 uniform input words; pad them to a power of two, at most 65536");
  EXPECT_EQ(message("ravel 1\ngroup_size 2 1 1\nlane 0: 1"),
            "f.rvl:3:1: the launch has 2 lanes, and each needs one row of 1 words");
  EXPECT_EQ(message("ravel 1\ngroup_count 65536 65536 65536"),
            "f.rvl:2:1: the launch is past the limit of 1024 lanes in a group and 65536 in all");
  EXPECT_EQ(in_main("  return %x"), "f.rvl:4:10: '%x' is not defined");
  EXPECT_EQ(in_main("%x: i32 = div %x, %x"), "f.rvl:4:11: unknown op 'div'; docs/case-format.md lists them");
  EXPECT_EQ(in_main("%x: i1 = const 2"), "f.rvl:4:16: '2' is not a number that fits in i1");
  EXPECT_EQ(in_main("%x: i32 = const 2"), "f.rvl:5:1: the block before this has no terminator");
  EXPECT_EQ(in_main("%x: i1 = const 1\n%x: i1 = const 1"), "f.rvl:5:1: '%x' is already defined, on line 4");
  EXPECT_EQ(in_main("%x: i1 = const 1\n %y: i1 = add %x, %x\nunreachable"),
            "f.rvl:5:2: 'add' cannot take (i1, i1) and give (i1)");
  EXPECT_EQ(in_main("br ^a\n^a(%x: i32):\nreturn %x"), "f.rvl:4:1: the edge's target takes (i32), not ()");
  EXPECT_EQ(in_main("br ^e"), "f.rvl:4:1: no edge may lead to a function's first block");
  EXPECT_EQ(in_main("%c: i1 = const 1\ncond_br %c, ^a, ^b\n^a:\n%x: i32 = const 1\nbr ^b\n^b:\nreturn %x"),
            "f.rvl:10:1: the definition of operand 1 does not dominate this use; pass it as a block argument");
  EXPECT_EQ(in_main("br ^a\n^a:\n  unreachable"), "f.rvl:6:3: lane 0 reaches 'unreachable'");
  EXPECT_EQ(message("ravel 1\nexpect 0: result 2\nfunc @m -> i32 {\n^e:\n%x: i32 = const 1\nreturn %x\n}"),
            "f.rvl:2:1: the reference interpreter disagrees: lane 0, entry 0: expected result 2, got result 1");
}

TEST(Parse, AnswersDamagedTextWithACaseOrAPosition) {
  const std::string whole = manual_example();
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    Choices choices(seed);
    std::string text = whole;
    const size_t at = choices.below(text.size());
    const size_t from = choices.below(text.size());
    const size_t removed = choices.below(8);
    text.replace(at, removed, whole.substr(from, choices.below(8)));
    if (const auto parsed = parse_valid_case(text, "f.rvl"))
      ASSERT_EQ(parse_case(print(*parsed)).value(), *parsed);
    else
      ASSERT_TRUE(parsed.error().message.starts_with("f.rvl:")) << parsed.error().message;
  }
}

TEST(OracleChoice, KeepsListsAndQuotedTextWhole) {
  Case subject = parse_case(manual_example()).value();
  subject.oracle = parse_oracle_choice(R"(llvm-cfg:passes=a,b<x=1;y>,command=sh -c "a;b",flags=-p=1,-q=2)").value();
  EXPECT_EQ(subject.oracle->settings,
            (Settings{{"passes", "a,b<x=1;y>"}, {"command", R"(sh -c "a;b")"}, {"flags", "-p=1,-q=2"}}));
  EXPECT_EQ(parse_case(print(subject)).value(), subject);
  EXPECT_EQ(parse_oracle_choice("vm:fast").error().message, "expected KEY=VALUE after 'vm:', not 'fast'");
}

} // namespace
} // namespace ravel::ir
