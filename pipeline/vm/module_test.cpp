#include "ir/print.h"
#include "pipeline/vm/file.h"
#include "pipeline/vm/lift.h"
#include "pipeline/vm/verify.h"
#include "pipeline/vm/vm_testing.h"

#include <gtest/gtest.h>

namespace ravel::vm {
namespace {

using namespace std::string_literals;
using testing::module_of;

constexpr std::string_view every_form = R"(bytecode 1
group_size 2 1 1
group_count 1 1 2
array 4
input 10 4294967295
lane 0: 1
lane 1: 2
lane 2: 3
lane 3: 4

func @0() -> i64
  w0 = lane_input 0
  r0 = box w0
^2:
  d0, r0 = call_indirect @1, @1, w0, r0, move r0
  switch w0, 7: ^2, 1: ^5
  yield d0, ^5
^5:
  return d0

func @1(r1, r0) -> i64, ref
  d300 = const 18446744073709551615
  return d300, move r1
)";

TEST(BytecodeText, RoundTrips) { EXPECT_EQ(disassemble(assemble(every_form).value()), every_form); }

TEST(BytecodeText, ReadsWhatPeopleWrite) {
  EXPECT_EQ(load("\xEF\xBB\xBF; hi\r\nbytecode 1\r\nfunc @0()->i32\r\n^top:\r\n\tw0=const -0x1 ; ones\r\n\tjump ^top")
                .value(),
            module_of("func @0() -> i32\n^0:\nw0 = const 4294967295\njump ^0"));
}

TEST(BytecodeText, SaysWhereAndWhatIsWrong) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"", "x:1:1: expected 'bytecode 1', with which the text starts, found the end of the line"},
      {"bytecode 2", "x:1:10: the format is 2, and this Ravel reads 1"},
      {"bytecode 1\nfunc @1()", "x:2:7: expected '0', found '1'"},
      {"bytecode 1\nlane 0: 1\nlane 1: 1 2", "x:3:1: this row is not as long as the first"},
      {"bytecode 1\nfunc @0()\n w0 = div w0, w0", "x:3:7: 'div' is not an opcode"},
      {"bytecode 1\nfunc @0()\n emit x0", "x:3:7: 'x0' is not a register, such as b0, w0, d0 or r0"},
      {"bytecode 1\nfunc @0()\n w0 = add w0", "x:3:7: add has the wrong number of results, operands or targets"},
      {"bytecode 1\nfunc @0()\n b0 = const 2", "x:3:13: '2' is not a number that fits in i1"},
      {"bytecode 1\nfunc @0()\n jump ^a\nfunc @1()\n^a:", "x:3:7: this function has no label ^a"},
      {"bytecode 1\nfunc @0()\n^a:\n^a:", "x:4:1: ^a is defined twice"},
  };
  for (const auto& [text, message] : mistakes)
    EXPECT_EQ(assemble(text, "x").error().message, message);
}

// Stored files must keep their meaning, so this spells one out.
const std::string small_file = "\0rvb\1"s + "\1\1\1\1\1\1\0\0\0\0"s + "\1\0\1\1\2"s + "\0\x09\xAC\x02"s + "\x2D\1\x09"s;

TEST(BytecodeFile, HasTheBytesOfItsSpecification) {
  const Module module = module_of("func @0() -> i32\nw1 = const 300\nreturn w1");
  EXPECT_EQ(encode(module), small_file);
  EXPECT_EQ(decode(small_file).value(), module);
}

TEST(BytecodeFile, RoundTripsAndRefusesEveryTruncation) {
  const Module module = assemble(every_form).value();
  const std::string bytes = encode(module);
  EXPECT_EQ(load(bytes).value(), module);
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(load(bytes.substr(0, size))) << size;
}

TEST(BytecodeFile, SaysWhereAndWhatIsWrong) {
  const auto with = [](size_t at, const std::string& bytes) {
    return load(std::string(small_file).replace(at, 1, bytes), "x").error().message;
  };
  EXPECT_EQ(with(1, "x"), "x: byte 0: this is not Ravel bytecode");
  EXPECT_EQ(with(4, "\2"), "x: byte 4: the format is 2, and this Ravel reads 1");
  EXPECT_EQ(with(5, "\x81\0"s), "x: byte 5: the word is not in its shortest form");
  EXPECT_EQ(with(13, "\xFF\xFF\xFF\xFF\x0F"), "x: byte 31: the file ends too early");
  EXPECT_EQ(with(20, "\x7F"), "x: byte 20: the opcode is out of range");
  EXPECT_EQ(with(22, std::string(10, '\xFF')), "x: byte 22: the number is out of range");
  EXPECT_EQ(with(27, "\1"), "x: byte 27: bytes follow the last function");
}

std::string verdict(std::string_view code) {
  const auto verified =
      verify(module_of(fmt::format("func @0() -> i32\nw0 = const 1\nb0 = const 1\nr0 = box w0\n{}", code)));
  return verified ? "valid" : verified.error().message;
}

TEST(VerifyBytecode, AcceptsWhatIsSafe) {
  for (const char* code : {
           "r0 = copy move r0\nw0 = unbox r0\nreturn w0",
           "jump_if b0, ^a\ndrop move r0\n^a:\nreturn w0",
           "^a:\ndrop move r0\nr0 = box w0\nyield w0, ^a",
           "return w0\nreturn w9",
           "call @1, r0, move r0\ntrap\nfunc @1(r0, r1)\nreturn",
       })
    EXPECT_EQ(verdict(code), "valid") << code;
}

TEST(VerifyBytecode, RejectsABreachOfEachRule) {
  const std::pair<const char*, const char*> breaches[] = {
      {"jump_if b0, ^a\nw1 = const 2\n^a:\nreturn w1", "@0, instruction 5: w1 may be unset here"},
      {"^a:\ndrop move r0\nyield w0, ^a", "@0, instruction 3: r0 may be unset or moved here"},
      {"r1 = select b0, move r0, r0\ntrap", "@0, instruction 3: r0 may be unset or moved here"},
      {"emit w0", "@0: execution can fall off the function's end"},
      {"jump ^end\n^end:", "@0, instruction 3: target 4 is beyond the function's end"},
      {"w16384 = copy w0\ntrap", "@0, instruction 3: w16384 is beyond the 16384 registers of a bank"},
      {"return move w0", "@0, instruction 3: w0 cannot be moved: only an operand of type ref can"},
      {"d0 = add w0, w0\ntrap", "@0, instruction 3: d0 has the wrong type for add"},
      {"r1 = add r0, r0\ntrap", "@0, instruction 3: add does not take ref"},
      {"w0 = lane_id 3\ntrap", "@0, instruction 3: 3 is out of range for lane_id"},
      {"w0 = input 0\ntrap", "@0, instruction 3: 0 is out of range for input"},
      {"w0 = lane_input 0\ntrap", "@0, instruction 3: 0 is out of range for lane_input"},
      {"w0 = input_at w0\ntrap", "@0, instruction 3: input_at needs uniform input words"},
      {"store w0, w0\ntrap", "@0, instruction 3: store needs an array"},
      {"drop r0\ntrap", "@0, instruction 3: drop takes a moved ref"},
      {"^a:\nyield r0, ^a", "@0, instruction 3: yield takes an integer"},
      {"^a:\njump_if w0, ^a\ntrap", "@0, instruction 3: jump_if takes an i1"},
      {"^a:\nswitch w0, 1: ^a, 1: ^a\ntrap", "@0, instruction 3: switch takes an i32 and distinct values"},
      {"return b0", "@0, instruction 3: return takes the function's results"},
      {"w0 = call @0\ntrap", "@0, instruction 3: @0 is not a function that can be called"},
      {"call @1\ntrap", "@0, instruction 3: @1 is not a function that can be called"},
      {"call @1, w0\ntrap\nfunc @1(r0)\nreturn", "@0, instruction 3: the arguments do not match the parameters of @1"},
      {"r0 = call @1\ntrap\nfunc @1() -> i32\ntrap", "@0, instruction 3: the results do not match those of @1"},
      {"w0, w0 = call @1\ntrap\nfunc @1() -> i32, i32\ntrap", "@0, instruction 3: a register is written twice"},
      {"call_indirect @1\ntrap\nfunc @1()\ntrap", "@0, instruction 3: an indirect call first takes an i32"},
      {"call_indirect w0\ntrap", "@0, instruction 3: an indirect call needs a power of two of callees"},
      {"trap\nfunc @1(r0, r0)\nreturn", "@1, parameters: a register is written twice"},
  };
  for (const auto& [code, message] : breaches)
    EXPECT_EQ(verdict(code), message);
  EXPECT_FALSE(verify(module_of("func @0(w0) -> i32\nreturn w0")));
  EXPECT_FALSE(verify(module_of("array 3\nfunc @0() -> i32\ntrap")));
  EXPECT_FALSE(verify(module_of("group_size 2 1 1\nlane 0: 1\nfunc @0() -> i32\ntrap")));
}

TEST(VerifyBytecode, RefusesAFunctionTooLargeToAnalyse) {
  Module module = module_of("func @0() -> i32\nw16383 = const 0");
  module.functions[ir::entry_function].code.resize(20'000, {Opcode::Trap});
  EXPECT_EQ(verify(module).error().message, "@0: the module's blocks times its registers exceed 268435456");
}

TEST(Lift, TurnsRegistersIntoBlockArguments) {
  const ir::Case lifted = lift(R"(bytecode 1
func @0() -> i32
  w0 = const 3
^top:
  w0 = add w0, w0
  b0 = trunc w0
  jump_unless b0, ^out
  yield w0, ^top
  emit w9
^out:
  return w0)")
                              .value();
  EXPECT_EQ(ir::print(lifted.program, lifted.program.functions[ir::entry_function]), R"(func @main -> i32 {
^b0:
  %0: i32 = const 3
  br ^b1(%0)
^b1(%1: i32):
  %2: i32 = add %1, %1
  %3: i1 = trunc %2
  cond_br %3, ^b2, ^b3
^b2:
  yield %2, ^b1(%2)
^b3:
  return %2
}
)");
}

} // namespace
} // namespace ravel::vm
