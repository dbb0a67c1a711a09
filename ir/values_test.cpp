// The rules of floats, composites and pointers. The cases in corpus/conformance/values have each op's results.

#include "ir/case_testing.h"
#include "ir/print.h"

#include <gmock/gmock.h>

namespace ravel::ir {
namespace {

using ::testing::HasSubstr;

/// What the lane emits, or why the case is invalid.
std::string outcome(std::string_view header, std::string_view body) {
  const auto subject = parse_valid_case(
      fmt::format("ravel 2\n{}\nfunc @main -> i32 {{\n^e:\n{}\n%z: i32 = const 0\nreturn %z\n}}", header, body));
  if (!subject)
    return subject.error().message;
  EXPECT_EQ(parse_case(print(*subject)).value_or(Case()), *subject);
  return to_string(testing::traces(*subject)[0]);
}

std::string floats(std::string_view rules, std::string_view type, std::string_view a, std::string_view b,
                   std::string_view rest) {
  return outcome(fmt::format("floats {}", rules),
                 fmt::format("%a: {0} = const {1}\n%b: {0} = const {2}\n{3}", type, a, b, rest));
}

const auto is_open = HasSubstr("a float that has no one answer");

TEST(Floats, AnExactOneMustFitInEveryOrder) {
  EXPECT_EQ(floats("exact", "f32", "1.5", "-4", "%c: f32 = fmul %a, %b\n%r: i8 = ftos %c\nemit %r"),
            "emit 250, result 0");
  EXPECT_THAT(floats("exact", "f32", "0.1", "1", ""), is_open);
  EXPECT_THAT(floats("exact", "f16", "2047", "2", "%c: f16 = fadd %a, %b"), is_open);
  // Each step is exact as written, but not once the product is distributed.
  EXPECT_THAT(floats("exact", "f16", "1001", "3", "%d: f16 = fsub %a, %a\n%c: f16 = fmul %d, %b"), is_open);
  // A compiler may see that each of these changes nothing, and rearrange the sums round it.
  for (const std::string_view same :
       {"%d: f32 = ffloor %c", "%n: i32 = ftos %c\n%m: i32 = or %n, %n\n%d: f32 = stof %m",
        "%n: i32 = bitcast %c\n%d: f32 = bitcast %n"})
    EXPECT_THAT(floats("exact", "f32", "8000000", "-7999999",
                       fmt::format("%c: f32 = fadd %a, %b\n{}\n%q: f32 = const 0.25\n%s: f32 = fadd %d, %q", same)),
                is_open);
  EXPECT_THAT(floats("exact", "f64", "1e12", "0", ""), is_open);
  EXPECT_THAT(floats("exact", "f32", "0", "0", "%r: i32 = bitcast %a"), is_open);
  EXPECT_THAT(floats("exact", "f32", "256", "0", "%r: i8 = ftou %a"), is_open);
  EXPECT_THAT(floats("exact", "f32", "inf", "0", ""), is_open);
  EXPECT_THAT(floats("exact", "f32", "4", "2", "%c: f32 = fdiv %a, %b"), HasSubstr("needs the line 'floats ieee'"));
}

TEST(Floats, IeeeOnesRoundToEven) {
  EXPECT_EQ(floats("ieee", "f16", "2048", "3", "%c: f16 = fadd %a, %b\n%r: i32 = ftos %c\nemit %r"),
            "emit 2052, result 0");
  EXPECT_EQ(floats("ieee", "f16", "65504", "16", "%c: f16 = fadd %a, %b\n%r: i16 = bitcast %c\nemit %r"),
            "emit 31744, result 0");
  EXPECT_EQ(floats("ieee", "f64", "-1e30", "nan", "%r: i8 = ftos %a\n%s: i8 = ftos %b\nemit %r\nemit %s"),
            "emit 128, emit 0, result 0");
  // Through a double, this would round to a tie and then down.
  EXPECT_EQ(
      outcome("floats ieee", "%n: i64 = const 0x1000001000000001\n%f: f32 = utof %n\n%r: i32 = bitcast %f\nemit %r"),
      fmt::format("emit {}, result 0", 0x5d800001));
}

TEST(Floats, IeeeOnesMayNotShowWhatIsLeftOpen) {
  EXPECT_THAT(floats("ieee", "f32", "1e-30", "1e-10", "%c: f32 = fmul %a, %b"), is_open);
  EXPECT_THAT(floats("ieee", "f32", "nan", "0", "%r: i32 = bitcast %a"), is_open);
  EXPECT_THAT(floats("ieee", "f32", "0x7f800001", "0", ""), is_open);
  EXPECT_THAT(floats("ieee", "f32", "-0", "0", "%c: f32 = fmin %a, %b"), is_open);
  EXPECT_THAT(outcome("floats ieee", "%n: i32 = const -1\n%f: f32 = bitcast %n"), is_open);
}

TEST(Pointers, StayInBoundsAndAligned) {
  const auto access = [](int start, int steps, std::string_view read) {
    return outcome(
        "array 2",
        fmt::format(
            "%p: ptr.private = const {}\n%n: i32 = const {}\n%q: ptr.private = advance %p, %n, 2\n%v: {}\nemit %v",
            start, steps, read));
  };
  const auto is_outside = HasSubstr("leaves the bounds of a memory");
  EXPECT_EQ(access(8, -2, "i32 = read %q, 4"), "emit 0, result 0");
  EXPECT_THAT(access(8, -1, "i32 = read %q, 2"), is_outside);
  EXPECT_THAT(access(0, -1, "i8 = read %q, 1"), is_outside);
  EXPECT_THAT(access(0, 1, "i32 = read %q, 4"), is_outside);
  EXPECT_THAT(access(10, -5, "i8 = read %q, 1"), is_outside);
  EXPECT_THAT(access(0, 0, "i8 = read %q, 3"), HasSubstr("a power of two up to 16"));
  EXPECT_THAT(outcome("", "%p: ptr.global = const 0"), HasSubstr("needs a 'global' line"));
  EXPECT_THAT(outcome("input 1", "%p: ptr.uniform = const 0\n%v: i8 = const 0\nwrite %p, %v, 1"),
              HasSubstr("'write' cannot take"));
}

TEST(Composites, KeepPoisonToItsMember) {
  const std::string start = "%p: {i8, <2 x i16>} = poison\n%k: i8 = const 7\n%s: {i8, <2 x i16>} = insert %p, %k, 0\n";
  EXPECT_EQ(outcome("", start + "%r: i8 = extract %s, 0\nemit %r"), "emit 7, result 0");
  EXPECT_THAT(outcome("", start + "%v: <2 x i16> = extract %s, 1\n%r: i32 = bitcast %v\nemit %r"),
              HasSubstr("uses poison"));
}

TEST(Division, MayNotMeetPoison) {
  EXPECT_THAT(outcome("", "%p: i8 = poison\n%k: i8 = const 7\n%q: i8 = udiv %k, %p"), HasSubstr("uses poison"));
}

TEST(Composites, NameWhatIsWrongWithThem) {
  EXPECT_THAT(outcome("", "%v: <5 x i8> = const 0"), HasSubstr("5:6: there must be 2 to 4 elements"));
  EXPECT_THAT(outcome("", "%v: [2 x ref] = const 0"), HasSubstr("a ref cannot be part of another type"));
  EXPECT_THAT(outcome("", "%v: {i8, {i8}} = const 0"),
              HasSubstr("an array or a struct cannot be part of another type"));
  EXPECT_THAT(outcome("", "%v: {i8} = const 1"), HasSubstr("can only be 0"));
  EXPECT_THAT(outcome("", "%v: <2 x i8> = const 0\n%e: i8 = extract %v, 2"), HasSubstr("<2 x i8> has no member 2"));
  EXPECT_THAT(outcome("", "%v: <2 x i8> = const 0\n%w: <2 x i8> = shuffle %v, %v, 0x40"), HasSubstr("each below 4"));
  EXPECT_THAT(outcome("frame i8", "%v: i16 = restore 0"), HasSubstr("the slot holds (i8), not (i16)"));
}

TEST(Print, GivesTheOldestFormatThatHasTheCase) {
  EXPECT_THAT(print(testing::parse("func @m -> i64 {\n^e:\n%x: i64 = const 1\nreturn %x\n}")),
              ::testing::StartsWith("ravel 1\n"));
  EXPECT_THAT(print(testing::parse("func @m -> i8 {\n^e:\n%x: i8 = const 1\nreturn %x\n}")),
              ::testing::StartsWith("ravel 2\n"));
}

} // namespace
} // namespace ravel::ir
