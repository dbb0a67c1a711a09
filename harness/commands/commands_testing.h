#pragma once

#include "harness/commands/command_line.h"
#include "ir/shapes.h"
#include "oracles/check.h"
#include "oracles/registry/registry.h"
#include "support/files.h"
#include "support/json.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace ravel::harness::testing {

/// A case that meets each of the toy's bugs but `wrong`.
constexpr std::string_view switching = R"(ravel 1
func @main -> i32 {
^a:
  %x: i32 = const 5
  %y: i32 = add %x, %x
  emit %y
  switch %x, ^b, 1: ^c, 2: ^b
^b:
  return %y
^c:
  return %x
}
)";

/// A make-believe compiler. Its setting `bug` plants a fault, which shows on cases of one shape.
class Toy final : public oracles::Oracle {
public:
  explicit Toy(oracles::Tools tools) : tools_(std::move(tools)) {}

  /// A build named with `--llvm` has only the bug that its file `opt` names.
  std::string version() const override { return tools_.path("llvm").empty() ? "Toy 2" : "Toy 1"; }
  oracles::Release release() const override { return {"Toy", tools_.path("llvm").empty() ? "2" : "1"}; }
  CodeFiles code() const override {
    if (tools_.path("llvm").ends_with("nameless"))
      std::abort();
    return tools_.path("llvm").empty() ? CodeFiles() : CodeFiles{Path(tools_.path("llvm")) / "opt"};
  }
  Result<> offers(const std::string& key, const std::string& value) const override {
    if (tools_.path("llvm").ends_with("lacking") && key == "opt" && value == "1")
      return error("this toy has no level 1");
    return {};
  }
  ir::Limits limits(const ir::Settings&) const override { return {.blocks = 12, .lanes = 4}; }

  oracles::OrOutcome<oracles::Plan> plan(const oracles::Request& request) override {
    using namespace oracles;
    const std::string bug = tools_.path("llvm").empty() ? request.settings.at("bug") : bug_of_build();
    if (bug == "declines")
      return std::unexpected(skipped("it declines everything"));
    if (bug == "unsure" || (bug == "often-unsure" && request.settings.at("opt") == "1"))
      return std::unexpected(undecided("it cannot tell"));
    const ir::ShapeSet shapes = shapes_of(request.input.subject);
    const auto stage = [=](std::string name, Owner owner, bool crashes) {
      return Stage{std::move(name), owner, [=](ArtifactPtr input) -> OrOutcome<ArtifactPtr> {
                     if (crashes && shapes.contains(ir::Shape::Switch))
                       misbehave(bug);
                     return input;
                   }};
    };
    // With `-at-2` after its name, a bug crashes only at that level.
    const bool is_spared = bug.ends_with("-at-2") && request.settings.at("opt") != "2";
    const bool miscompiles = (bug == "wrong" || bug.starts_with("both")) && shapes.contains(ir::Shape::Loop);
    return Plan{{stage("emit", Owner::Ravel, bug == "own"),
                 stage("lower", Owner::Target, !is_spared && bug != "none" && bug != "wrong" && bug != "often-unsure")},
                {"run", Owner::Ravel,
                 [=](const Artifact&) { return miscompiles ? fail(Kind::WrongResult, "1 is not 2") : pass(); }},
                [](const Circumstances&) { return Reproducer{"repro.toy", "toy text\n", "toyc repro.toy"}; }};
  }

private:
  std::string bug_of_build() const {
    const std::string named = read_file(Path(tools_.path("llvm")) / "opt").value_or("");
    return named.empty() ? "none" : named;
  }

  static void misbehave(const std::string& bug) {
    static int calls = 0;
    if (bug == "stateful" && ++calls < 3)
      return;
    if (bug == "stall-once" && !std::filesystem::create_directory("stalled"))
      return;
    while (bug.starts_with("stall"))
      pause();
    if (bug == "killed")
      std::raise(SIGKILL);
    if (bug == "garble")
      std::fputs("error: \x1b[2J \xff \xc2\x9b garbled\n", stderr);
    for (volatile bool spinning = bug == "spin"; spinning;) {
    }
    // A process that the worker starts stands for a tool.
    if (bug == "hoard-in-child" && fork() != 0)
      wait(nullptr);
    for (const std::string hoard(bug.starts_with("hoard") ? size_t{400} << 20 : 0, 'x'); hoard.contains('x');)
      pause();
    fmt::print(stderr, "toyc: error: cannot lower %{}\n", getpid());
    std::abort();
  }

  oracles::Tools tools_;
};

inline std::vector<oracles::OracleInfo> toy_registry() {
  const oracles::SettingSpec bug{
      .name = "bug", .type = oracles::SettingSpec::Type::Text, .fallback = "none", .is_safe = oracles::any_value};
  const oracles::SettingSpec opt{.name = "opt", .values = {"0", "1", "2"}, .fallback = "2"};
  const oracles::SettingSpec command{.name = "command", .type = oracles::SettingSpec::Type::Text};
  const auto missing = [](const oracles::Tools&) -> Result<std::unique_ptr<oracles::Oracle>> {
    return error("install it");
  };
  return {{.name = "toy",
           .summary = "a toy",
           .settings = {bug, opt, command},
           .open = [](const oracles::Tools& tools) -> Result<std::unique_ptr<oracles::Oracle>> {
             return std::make_unique<Toy>(tools);
           },
           .tools = oracles::common_tools({"llvm"})},
          {.name = "absent", .summary = "never there", .open = missing},
          {.name = "vulkan", .summary = "never there either", .open = missing}};
}

struct Printed {
  Exit status;
  std::string output;
  std::string errors;

  Json json() const { return Json::parse(output); }
};

/// Runs `ravel` in this process, in a folder of its own.
class CommandTest : public ::testing::Test {
protected:
  void SetUp() override { std::filesystem::current_path(folder_.path()); }
  void TearDown() override { std::filesystem::current_path(home_); }

  static Printed ravel(std::vector<std::string> words, Registry registry = toy_registry()) {
    words.insert(words.begin(), "ravel");
    ::testing::internal::CaptureStdout();
    ::testing::internal::CaptureStderr();
    const Exit status = run_command_line(words, registry);
    return {status, ::testing::internal::GetCapturedStdout(), ::testing::internal::GetCapturedStderr()};
  }

  /// Runs `ravel` with the oracles that Ravel ships, in place of the toys.
  static Printed real(std::vector<std::string> words) { return ravel(std::move(words), oracles::registered_oracles()); }

  static void write(const Path& path, std::string_view text) { ASSERT_TRUE(write_file(path, text)); }

  /// A folder for `--llvm` or `--against`, in which the toy has this bug.
  static void build(const Path& folder, std::string_view bug) {
    ASSERT_TRUE(make_folders(folder));
    write(folder / "opt", bug);
  }

private:
  Path home_ = std::filesystem::current_path();
  TemporaryFolder folder_ = TemporaryFolder::create().value();
};

/// A `CommandTest` whose folder has `switching` as `cases/a.rvl` and a matrix that has no rows.
class OneCaseTest : public CommandTest {
protected:
  void SetUp() override {
    CommandTest::SetUp();
    ASSERT_TRUE(make_folders("cases"));
    write("cases/a.rvl", switching);
    write("matrix.toml", "format = 1\n");
  }

  static Printed conform(std::vector<std::string> words) {
    words.insert(words.begin(), {"conform", "--cases", "cases", "--matrix", "matrix.toml", "--no-known"});
    return ravel(words);
  }
};

} // namespace ravel::harness::testing
