// Files from other people, and text from other programs, on the real oracles where that matters.

#include "harness/commands/commands_testing.h"

#include <gmock/gmock.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <fstream>

namespace ravel::harness::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

class ForeignInput : public CommandTest {
protected:
  static bool has(const std::string& oracle) { return real({"oracles", "--oracle", oracle}).status == Exit::Success; }
};

TEST_F(ForeignInput, NamesNoPassThatWritesAFile) {
  if (!has("llvm-cfg") || !has("spirv-opt"))
    GTEST_SKIP() << "needs LLVM and SPIRV-Tools";
  ASSERT_TRUE(make_folders("sent"));
  write("matrix.toml", "format = 1\n");
  for (const char* choice : {"llvm-cfg:passes=dot-cfg", "llvm-cfg:passes=sroa,function(dot-cfg)",
                             "llvm-cfg:passes=insert-gcov-profiling", "spirv-opt:passes=Oconfig<flags>"}) {
    write("sent/a.rvl", fmt::format("{}oracle {}\n", switching, choice));
    for (const Words& words : {Words{"check", "sent/a.rvl"},
                               {"reduce", "sent/a.rvl"},
                               {"run", "sent/a.rvl", "--trace"},
                               {"emit", "sent/a.rvl", "--as", "reproducer"},
                               {"conform", "--cases", "sent", "--matrix", "matrix.toml"}})
      EXPECT_THAT(real(words).errors, HasSubstr("is not taken from a file")) << words[0] << ' ' << choice;
  }
  write("sent/a.rvl", switching);
  write("matrix.toml", "format = 1\n[[row]]\noracle = 'llvm-cfg:passes=dot-cfg'\n");
  EXPECT_THAT(real({"conform", "--cases", "sent", "--matrix", "matrix.toml"}).errors,
              HasSubstr("not taken from a file"));
  EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 2);

  write("sent/a.rvl", fmt::format("{}oracle llvm-cfg:passes=default<O2>,function(loop(indvars))\n", switching));
  EXPECT_EQ(real({"check", "sent/a.rvl"}).status, Exit::Success);
  write("sent/a.rvl", fmt::format("{}oracle llvm-cfg:passes=no-op-function\n", switching));
  EXPECT_EQ(real({"check", "sent/a.rvl", "--oracle", "llvm-cfg:passes=no-op-function"}).status, Exit::Success);
}

TEST_F(ForeignInput, RunsNoSuchPassFromABaselineOrAKnownIssue) {
  if (!has("llvm-cfg"))
    GTEST_SKIP() << "needs LLVM";
  ravel({"fuzz", "--oracle", "toy:bug=crash", "--count", "16", "--seed", "5", "--no-known", "--out", "sent"});
  const Path folder = fs::directory_iterator("sent/findings")->path();
  Json finding = Json::parse(read_file(folder / "finding.json").value());
  finding.update({{"oracle", "llvm-cfg"}, {"settings", {{"passes", "dot-cfg"}}}});
  write(folder / "finding.json", json_text(finding));
  write("sent/a.rvl", fmt::format("{}oracle llvm-cfg:passes=dot-cfg\n", switching));
  write("sent/known.toml", "format = 1\n[[issue]]\nid = 'a'\nsummary = 's'\noracles = ['llvm-cfg']\nkinds = ['crash']\n"
                           "blame = 'b'\nmessage = 'm'\nversions = '2'\nreproducer = 'a.rvl'\n");

  EXPECT_THAT(real({"check", folder}).errors, HasSubstr("is not taken from a file"));
  real({"fuzz", "--oracle", "llvm-cfg:passes=sroa", "--count", "1", "--no-known", "--known", "sent/known.toml", "--out",
        "now"});
  EXPECT_EQ(real({"report", "now", "--baseline", "sent", "--json"}).json()["findings"].at(0)["status"], "not replayed");
  for (const auto& entry : fs::directory_iterator("."))
    EXPECT_NE(entry.path().extension(), ".dot");
}

TEST_F(ForeignInput, ThatAmdgpuCannotTakeDoesNotPass) {
  if (!has("amdgpu"))
    GTEST_SKIP() << "needs LLVM";
  write("plain.ll", "; Not an amdgpu_kernel.\ndefine i32 @f(i32 %x) {\n  ret i32 %x\n}\n");
  const Printed plain = real({"check", "plain.ll"});
  EXPECT_EQ(plain.status, Exit::Success);
  EXPECT_THAT(plain.errors, HasSubstr("plain.ll: amdgpu: left out: the file has no AMDGPU triple or kernel"));

  const std::string kernel = "define amdgpu_kernel void @a(ptr addrspace(1) %p) {\n  store i32 1, ptr addrspace(1) %p\n"
                             "  ret void\n}\n";
  write("theirs.ll", kernel + "declare void @elsewhere()\ndefine amdgpu_kernel void @b() {\n  call void @elsewhere()\n"
                              "  ret void\n}\n");
  EXPECT_EQ(real({"check", "theirs.ll"}).status, Exit::NothingDecided);
  EXPECT_EQ(real({"check", "theirs.ll", "--oracle", "amdgpu:kernel=a"}).status, Exit::Success);
}

TEST_F(ForeignInput, ThroughACommandIsTriedOnNoRelease) {
  if (!has("llvm-cfg"))
    GTEST_SKIP() << "needs LLVM";
  write("a.rvl", switching);

  const std::string choice = "llvm-cfg:command=sed 's/= add /= xor /'";
  const Json finding = real({"reduce", "a.rvl", "--oracle", choice, "--json"}).json();
  EXPECT_THAT(finding["version"], ::testing::StartsWith("LLVM through `sed"));
  for (const Json& trial : finding["trials"])
    EXPECT_THAT(trial["change"], Not(HasSubstr("LLVM")));
}

TEST_F(ForeignInput, PutsNoControlCharacterOrBadByteInAReport) {
  const Printed run =
      ravel({"fuzz", "--oracle", "toy:bug=garble", "--count", "16", "--seed", "5", "--no-known", "--out", "run"});
  ASSERT_EQ(ravel({"report", "run"}).status, Exit::Success);
  std::string all = run.output + run.errors;
  for (const auto& file : fs::recursive_directory_iterator("ravel-report"))
    all += file.is_regular_file() ? read_file(file).value() : "";
  EXPECT_TRUE(all.contains("garbled"));
  for (const char* bad : {"\x1b", "\\u001b", "\xff", "\xc2\x9b"})
    EXPECT_FALSE(all.contains(bad));
}

TEST_F(ForeignInput, FailsInAFullTemporaryFolderWithoutAFinding) {
  write("a.rvl", switching);
  ASSERT_TRUE(make_folders("small"));
  constexpr int cannot_mount = 77;
  const std::string user = fmt::format("0 {} 1", getuid());
  const std::string group = fmt::format("0 {} 1", getgid());
  const pid_t child = fork();
  if (child == 0) {
    const auto set = [](const char* file, const std::string& text) {
      return !!(std::ofstream(file) << text << std::flush);
    };
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 || !set("/proc/self/uid_map", user))
      _exit(cannot_mount);
    set("/proc/self/setgroups", "deny");
    if (!set("/proc/self/gid_map", group) || mount("tmpfs", "small", "tmpfs", 0, "size=16k") != 0)
      _exit(cannot_mount);
    setenv("TMPDIR", fs::absolute("small").c_str(), 1);
    _exit(
        std::to_underlying(run_command_line({"ravel", "check", "a.rvl", "--oracle", "toy:bug=crash"}, toy_registry())));
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WEXITSTATUS(status) == cannot_mount)
    GTEST_SKIP() << "needs a user namespace in which to mount a small file system";
  EXPECT_EQ(WEXITSTATUS(status), std::to_underlying(Exit::BadInput));
}

TEST_F(ForeignInput, OfDeeplyNestedLoopsIsCheckedInLittleMemory) {
  constexpr int depth = 12'000;
  std::string text = "ravel 1\nfunc @main -> i1 {\n^entry:\n%no: i1 = const 0\nbr ^head1\n^latch0:\nreturn %no\n";
  for (int n = 1; n <= depth; ++n)
    text += fmt::format("^head{0}:\nbr ^{1}\n^latch{0}:\ncond_br %no, ^head{0}, ^latch{2}\n", n,
                        n < depth ? fmt::format("head{}", n + 1) : fmt::format("latch{}", n), n - 1);
  write("deep.rvl", text + "}\n");
  const auto peak_megabytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
  };
  const auto before = peak_megabytes();
  EXPECT_EQ(real({"check", "deep.rvl", "--oracle", "vm"}).status, Exit::Success);
  // A list of blocks for each of the loops would take 800 MB.
  EXPECT_LT(peak_megabytes() - before, 400);
}

} // namespace
} // namespace ravel::harness::testing
