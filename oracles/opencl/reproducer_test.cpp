#include "oracles/opencl/opencl_testing.h"
#include "oracles/reproducing/reproduce.h"
#include "oracles/reproducing/script.h"
#include "support/replace.h"

namespace ravel::oracles::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// This kernel calls each kind of built-in function, on values at the ends of their ranges.
constexpr std::string_view builtins_kernel = R"(
#define SIZES(T) { T a = in[i], b = in[(i + 3) % 8], c = in[(i + 5) % 8]; \
  put(min(a, b)); put(max(a, b)); put(clamp(a, min(b, c), max(b, c))); put(abs(a)); put(hadd(a, b)); put(rhadd(a, b)); \
  put(popcount(a)); put(clz(a)); put(rotate(a, b)); put(bitselect(a, b, c)); put(mul_hi(a, b)); \
  put(add_sat(a, b)); put(sub_sat(a, b)); }
#define put(x) hash = hash * 1000003 + (x)
kernel void k(global long *in, global ulong *out, global int *total, uint bias) {
  local uint shared[4];
  size_t i = get_global_id(0);
  ulong hash = bias + get_num_groups(0) + 3 * get_local_size(0) + 7 * get_global_size(0) + get_group_id(0);
  SIZES(char) SIZES(uchar) SIZES(short) SIZES(ushort) SIZES(int) SIZES(uint) SIZES(long) SIZES(ulong)
  int2 pair = max((int2)((int)in[i], 3), 0);
  float f = convert_float2(pair & 255).x * 0.25f - 9;
  put((long)(4 * (fabs(f) + floor(f) + ceil(f) + trunc(f) + rint(f) + fmin(f, 2.0f) + fma(f, 2.0f, 1.0f))));
  shared[get_local_id(0)] = hash;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = hash + shared[3 - get_local_id(0)];
  atomic_min(total, (int)hash);
})";

class Host : public OpenCl {
protected:
  void SetUp() override {
    OpenCl::SetUp();
    if (!std::filesystem::exists("/etc/OpenCL/vendors/pocl.icd") || !std::filesystem::exists("/usr/include/CL/cl.h"))
      GTEST_SKIP() << "needs PoCL and OpenCL's headers";
  }

  Reproducer reproducer_of(const Request& asked) const {
    return must(reproduce(must(make_plan(*oracle, asked)), info, asked, {.thorough = true}));
  }

  /// Runs the report's command, with more words after it.
  Finished run(const Reproducer& reproducer, std::string_view rest = "pthread") const {
    EXPECT_TRUE(write_file(folder.path() / reproducer.file_name, reproducer.text));
    EXPECT_TRUE(write_file(folder.path() / "host.c", reproducer.attachments.at(0).text));
    const auto shown = std::ranges::find(reproducer.exhibits, "sh", &Exhibit::language);
    const std::string command = fmt::format("cd \"$0\" && {} {} 2>&1", shown->listing, rest);
    return must(
        run_command({{"sh", "-c", command, folder.path()}, {}, 120},
                    std::array{"POCL_CACHE_DIR=" + folder.path().string(), std::string("POCL_DEVICES=pthread")}));
  }

  const TemporaryFolder folder = must(TemporaryFolder::create());
};

TEST_F(Host, PassesOnRightCodeAndFailsOnWrong) {
  Reproducer reproducer = reproducer_of(looping());
  const Finished right = run(reproducer);
  EXPECT_TRUE(right.succeeded()) << right.output;
  EXPECT_EQ(run(reproducer, "no-such-device").code, 2);
  reproducer.text = replace_all(reproducer.text, " ^ ", " | ");
  const Finished wrong = run(reproducer);
  EXPECT_EQ(wrong.code, 1);
  EXPECT_THAT(wrong.output, HasSubstr("WRONG: word"));
}

TEST_F(Host, RavelsBuiltInFunctionsAgreeWithPocls) {
  const Request asked = file(builtins_kernel, "launch=4/2,args=[0 0 -1 -1 0 0x80000000 -1 0x7fffffff 0x80008080 1 "
                                              "0x7fff7f7f -2 77 0 0x12345678 0x9abcdef0],zeros(16),[0],5");
  const Outcome outcome = check(*oracle, asked);
  ASSERT_TRUE(outcome.passed()) << outcome;
  const Finished finished = run(reproducer_of(asked));
  EXPECT_TRUE(finished.succeeded()) << finished.output;
}

TEST_F(OpenCl, AReproducerCompilesAloneWithOnlyTheDefinitionsThatItCalls) {
  const Request asked =
      file("// RUN: false\nkernel void k(global short *a) { *a = min(a[1], a[2]); }\n", "launch=1,args=[1 2],opt=s");
  const Reproducer made = must(reproduce(must(make_plan(*oracle, asked)), info, asked, {.thorough = true}));
  EXPECT_THAT(made.command, HasSubstr("clang -Os -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib"));
  EXPECT_THAT(made.text, HasSubstr("short min(short a, short b)"));
  EXPECT_THAT(made.text, Not(HasSubstr("int min(")));
  EXPECT_THAT(made.text, Not(HasSubstr("RUN: false")));
  EXPECT_EQ(without_comments(made.text, Format::OpenCl), "kernel void k(global short *a) { *a = min(a[1], a[2]); }\n");
  ASSERT_TRUE(made.run && !made.run->failed);
  EXPECT_THAT(made.run->output, HasSubstr("s_endpgm"));
}

TEST_F(OpenCl, ACasesLeanerFormsAreFilesThatPass) {
  const Request asked = looping();
  const std::vector<Standalone> forms = must(make_plan(*oracle, asked)).leaner(0);
  ASSERT_FALSE(forms.empty());
  for (const Standalone& form : forms) {
    const Request lean{must(Input::from_file(form.file)), form.settings};
    EXPECT_TRUE(must(make_plan(*oracle, lean)).vet().passed());
    EXPECT_TRUE(check(*oracle, lean).passed());
  }
}

} // namespace
} // namespace ravel::oracles::testing
