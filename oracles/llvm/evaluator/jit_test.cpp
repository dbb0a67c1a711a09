// The evaluator against LLVM's JIT, on whatever the evaluator calls defined.

#include "fuzzers/generators/generate.h"
#include "oracles/llvm/evaluator/kernel.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/target_machine.h"
#include "oracles/oracle_testing.h"
#include "pipeline/buffers.h"
#include "pipeline/llvm/emit.h"
#include "support/text.h"

#include <gtest/gtest.h>
#include <llvm-c/Core.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/IRReader.h>

#include <cstring>

namespace ravel::llvm_ir {
namespace {

using oracles::testing::must;

/// Native code for functions of an input buffer, an output buffer and a number.
class Native {
public:
  explicit Native(const std::string& text) : context_(LLVMContextCreate()) {
    initialize_targets();
    LLVMLinkInMCJIT();
    LLVMModuleRef module = nullptr;
    char* message = nullptr;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text.data(), text.size(), "test");
    if (LLVMParseIRInContext(context_, buffer, &module, &message) ||
        LLVMCreateJITCompilerForModule(&engine_, module, 0, &message))
      throw std::invalid_argument(message);
  }
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;
  ~Native() {
    LLVMDisposeExecutionEngine(engine_);
    LLVMContextDispose(context_);
  }

  void call(const std::string& name, Bytes input, Bytes& output, uint32_t number) const {
    std::bit_cast<void (*)(void*, void*, uint32_t)>(LLVMGetFunctionAddress(engine_, name.c_str()))(
        input.data(), output.data(), number);
  }

private:
  LLVMContextRef context_;
  LLVMExecutionEngineRef engine_ = nullptr;
};

/// Whether the evaluator ran the function to a defined output, which must then be the native one.
bool agrees(const Native& native, const oracles::Artifact& module, const std::string& name, const Bytes& input,
            size_t output_size, uint8_t number) {
  Bytes output(output_size);
  const auto result = run_kernel(module, {name, {}, {input, output, {number}}});
  if (!result) {
    EXPECT_TRUE(result.error().failed()) << result.error();
    return false;
  }
  if (std::ranges::count(result->defined[1], false) != 0)
    return false;
  native.call(name, input, output, number);
  EXPECT_EQ(result->buffers[1], output) << testing::PrintToString(input);
  return true;
}

/// Code that computes `%r` from `%a`, `%b` and `%c`. `$` stands for their type.
struct Expression {
  std::string type;
  std::string code;
  std::string result = "$";
};

std::vector<Expression> expressions() {
  std::vector<Expression> all;
  const auto add = [&](std::string_view types, std::string_view names, std::string_view form,
                       std::string_view result = "$") {
    for (const std::string& type : split(types, types.starts_with('{') ? ';' : ','))
      for (const std::string& name : split(names, ','))
        all.push_back({type, fmt::format(fmt::runtime(form), name), std::string(result)});
  };
  constexpr std::string_view integers = "i8, i24, i64, i120, <3 x i16>";
  add(integers, "add, sub, mul, and, or, xor, shl, lshr, ashr, udiv, sdiv, urem, srem", "%r = {} $ %a, %b");
  add("i8", "add nsw, add nuw, sub nsw, mul nuw, shl nsw, or disjoint, lshr exact, sdiv exact", "%r = {} $ %a, %b");
  add(integers, "eq, ne, ult, ule, ugt, uge, slt, sle, sgt, sge",
      "%t = icmp {} $ %a, %b\n %r = select T %t, $ %a, $ %c");
  add(integers, "umin, umax, smin, smax, uadd.sat, sadd.sat, usub.sat, ssub.sat", "%r = call $ @llvm.{}($ %a, $ %b)");
  add(integers, "ctpop, bitreverse", "%r = call $ @llvm.{}($ %a)");
  add(integers, "ctlz, cttz, abs", "%r = call $ @llvm.{}($ %a, i1 false)");
  add(integers, "fshl, fshr", "%r = call $ @llvm.{}($ %a, $ %b, $ %c)");
  add("i32, i128", "bswap", "%r = call $ @llvm.{}($ %a)");
  add("i32", "ucmp, scmp", "%r = call i8 @llvm.{}($ %a, $ %b)", "i8");
  add("i8, i64", "uadd, sadd, usub, ssub, umul, smul",
      "%p = call {{$, i1}} @llvm.{}.with.overflow($ %a, $ %b)\n %v = extractvalue {{$, i1}} %p, 0\n"
      "%o = extractvalue {{$, i1}} %p, 1\n %r = select i1 %o, $ %c, $ %v");
  add("i24, i72", "zext, sext", "%r = {} $ %a to i128", "i128");
  add("i24, i72", "trunc", "%r = {} $ %a to i16", "i16");
  add("<4 x i16>", "add, mul, and, or, xor, umin, umax, smin, smax", "%r = call i16 @llvm.vector.reduce.{}($ %a)",
      "i16");
  add("<4 x i16>", "shufflevector", "%r = {} $ %a, $ %b, <4 x i32> <i32 5, i32 0, i32 7, i32 2>");
  add("<4 x i8>", "i8",
      "%i = extractelement $ %c, i32 0\n %e = extractelement $ %b, {0} %i\n %r = insertelement $ %a, i8 %e, {0} %i");
  add("<3 x i32>", "bitcast", "%v = {} $ %a to <2 x i48>\n %r = extractelement <2 x i48> %v, i32 1", "i48");
  add("<8 x i8>", "bitcast", "%v = icmp ult $ %a, %b\n %r = {} <8 x i1> %v to i8", "i8");
  add("{ i8, [2 x { i32, i16 }] }", "1",
      "%m = extractvalue $ %b, 1, 0, {0}\n %n = insertvalue $ %a, i16 %m, 1, 1, 1\n %r = extractvalue $ %n, 1, 1, {0}",
      "i16");
  add("i32", "add, sub, and, or, xor, nand, min, max, umin, umax, xchg",
      "store $ %a, ptr %out\n %o = atomicrmw {} ptr %out, $ %b seq_cst\n %n = load $, ptr %out\n %r = sub $ %n, %o");
  add("i8", "cmpxchg", "store $ %a, ptr %out\n %o = {} ptr %out, $ %b, $ %c seq_cst seq_cst\n %r = load $, ptr %out");
  add("i64", "memmove",
      "%to = getelementptr i8, ptr %in, i32 3\n call void @llvm.{}(ptr %to, ptr %in, i32 5, i1 false)\n %r = load $, "
      "ptr %in");

  constexpr std::string_view floats = "float, double, <2 x float>";
  add(floats, "fadd, fsub, fmul, fdiv, frem", "%r = {} $ %a, %b");
  add(floats, "oeq, olt, oge, une, ule, ord", "%t = fcmp {} $ %a, %b\n %n = fneg $ %c\n %r = select T %t, $ %a, $ %n");
  add(floats, "fabs, sqrt, floor, ceil, trunc, round, rint", "%r = call $ @llvm.{}($ %a)");
  add(floats, "minnum, maxnum, minimum, maximum, copysign", "%r = call $ @llvm.{}($ %a, $ %b)");
  add(floats, "fma, fmuladd", "%r = call $ @llvm.{}($ %a, $ %b, $ %c)");
  add("float, double", "fptosi, fptoui", "%r = {} $ %a to i32", "i32");
  add("float", "fptosi, fptoui", "%r = call i16 @llvm.{}.sat($ %a)", "i16");
  add("i32, i64", "sitofp, uitofp", "%r = {} $ %a to float", "float");
  add("double", "fptrunc", "%f = {} $ %a to float\n %r = fpext float %f to $");
  return all;
}

std::string function_text(const Expression& expression, size_t number) {
  const std::string& type = expression.type;
  const std::string code = fmt::format(R"(define void @f{}(ptr %in, ptr %out, i32 %unused) {{
      %pb = getelementptr i8, ptr %in, i32 32
      %pc = getelementptr i8, ptr %in, i32 64
      %a = load $, ptr %in, align 1
      %b = load $, ptr %pb, align 1
      %c = load $, ptr %pc, align 1
      {}
      store {} %r, ptr %out, align 1
      ret void
    }}
  )",
                                       number, expression.code, expression.result);
  const std::string condition = type.starts_with('<') ? type.substr(0, type.find('x')) + "x i1>" : "i1";
  std::string text;
  for (const char c : code)
    text += c == '$' ? type : c == 'T' ? condition : std::string(1, c);
  return text;
}

/// Three operands of 32 bytes: noise, small numbers, or floats near 1.
Bytes draw_operands(Choices& choices) {
  Bytes bytes(96);
  for (size_t operand = 0; operand < bytes.size(); operand += 32) {
    const uint32_t style = choices.below(5);
    for (size_t n = 0; n < 32; ++n) {
      const uint32_t noise = choices.below(256);
      const uint32_t styles[] = {noise, n == 0 ? noise % 8 : 0, n % 2 == 0 ? noise % 4 : 0, n == 0 ? noise : 255,
                                 n % 4 == 3 ? 0x40 | (noise & 0x81) : noise};
      bytes[operand + n] = static_cast<uint8_t>(styles[style]);
    }
  }
  return bytes;
}

TEST(Jit, AgreesOnEveryOperation) {
  const std::vector<Expression> all = expressions();
  std::string text;
  for (size_t n = 0; n < all.size(); ++n)
    text += function_text(all[n], n);
  // The parser gives each intrinsic its full name and declares it.
  const Native native(must(Parsed::read(text, "test"))->text());
  Choices choices(1);
  for (size_t n = 0; n < all.size(); ++n) {
    SCOPED_TRACE(all[n].type + ": " + all[n].code);
    const oracles::ArtifactPtr module = module_artifact(function_text(all[n], n));
    int defined = 0;
    for (int trial = 0; trial < 100; ++trial)
      defined += agrees(native, *module, fmt::format("f{}", n), draw_operands(choices), 32, 0) ? 1 : 0;
    EXPECT_GE(defined, 5);
  }
}

TEST(Jit, AgreesOnOptimizedCases) {
  const Toolchain toolchain = must(Toolchain::open(""));
  for (uint64_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Choices choices(seed);
    const ir::Case subject = fuzzers::generate_case(choices, {.limits = {.yields = false, .lanes = 4}});
    const oracles::ArtifactPtr module = must(toolchain.run(module_artifact(emit(subject)), {"sroa,simplifycfg"}));
    const Native native(module->bytes());
    const std::vector<uint32_t> words = pipeline::input_buffer(subject);
    Bytes input(words.size() * 4);
    std::memcpy(input.data(), words.data(), input.size());
    for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane)
      EXPECT_TRUE(agrees(native, *module, "kernel", input, pipeline::trace_buffer_words(subject.launch) * 4,
                         static_cast<uint8_t>(lane)));
  }
}

} // namespace
} // namespace ravel::llvm_ir
