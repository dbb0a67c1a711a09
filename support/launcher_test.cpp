#include "support/files.h"
#include "support/launcher.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <set>

namespace ravel {
namespace {

/// Runs the program of `preload/sample_tool.cpp`, whose first line of output says when it was loaded.
class LauncherTest : public ::testing::Test {
protected:
  Finished run(const std::string& deed, std::string input = {}, uint32_t seconds = 20) {
    Finished finished = launcher.run({{program, deed}, std::move(input), seconds}).value();
    const size_t line = finished.output.find('\n');
    loads.insert(finished.output.substr(0, line));
    finished.output.erase(0, line + 1);
    return finished;
  }

  std::string program = RAVEL_SAMPLE_TOOL;
  Launcher launcher{{"SAMPLE=given"}};
  std::set<std::string> loads;
};

TEST_F(LauncherTest, LoadsAProgramOnceAndLeavesNoTraceOfEarlierRuns) {
  for (const std::string deed : {"count", "grow", "thread", "count", "grow", "count"}) {
    const Finished finished = run(deed, "for " + deed);
    EXPECT_EQ(finished.output, "run 1, heap 1, given, no preload: for " + deed);
    EXPECT_EQ(finished.errors, "a line\nand the rest");
  }
  EXPECT_EQ(loads.size(), 1U);
}

TEST_F(LauncherTest, ARepeatedCommandStillReadsEachInput) {
  for (int n = 0; n < 40; ++n)
    ASSERT_EQ(run("count", std::to_string(n)).output, fmt::format("run 1, heap 1, given, no preload: {}", n));
  EXPECT_EQ(loads.size(), 2U);
}

TEST_F(LauncherTest, ACrashOrAHangCostsOneRun) {
  run("count");
  EXPECT_EQ(run("exit").code, 3);
  const Finished crashed = run("abort");
  EXPECT_EQ(crashed.end, Finished::End::Signalled);
  EXPECT_EQ(crashed.code, SIGABRT);
  EXPECT_EQ(crashed.errors, "a line\nand the rest");
  const double before = cpu_seconds();
  EXPECT_EQ(run("spin", "", 1).end, Finished::End::TimedOut);
  EXPECT_GT(cpu_seconds() - before, 0.5);
  EXPECT_TRUE(run("count").succeeded());
  EXPECT_EQ(loads.size(), 1U);
}

TEST_F(LauncherTest, StartsAgainAfterAChangeThatItCannotUndo) {
  for (int n = 0; n < 3; ++n)
    EXPECT_TRUE(run("protect").succeeded());
  EXPECT_EQ(loads.size(), 3U);
}

TEST_F(LauncherTest, StopsARunThatOnlyWaits) {
  run("count");
  EXPECT_EQ(launcher.run({{program, "wait"}, "", 20, [] { return true; }})->end, Finished::End::TimedOut);
  EXPECT_TRUE(run("count").succeeded());
}

TEST_F(LauncherTest, RunsAfreshWhatCannotBePaused) {
  EXPECT_TRUE(run("cmdline").succeeded());
  const TemporaryFolder folder = TemporaryFolder::create().value();
  const Path wrapper = folder.path() / "wrapper";
  ASSERT_TRUE(write_file(wrapper, fmt::format("#!/bin/sh\necho ran >>\"$0.log\"\nexec '{}' \"$@\"\n", program)));
  permissions(wrapper, std::filesystem::perms::owner_all);
  program = wrapper;
  for (int n = 0; n < 2; ++n)
    EXPECT_EQ(run("count", "text").output, "run 1, heap 1, given, no preload: text");
  EXPECT_EQ(read_file(program + ".log").value(), "ran\nran\n");
  EXPECT_THAT(launcher.run({{"/no/such/tool"}}).error().message, ::testing::HasSubstr("cannot run /no/such/tool"));
}

TEST_F(LauncherTest, LoadsEachRunWhenAskedTo) {
  const Launcher::Afresh afresh;
  run("count");
  run("count");
  EXPECT_EQ(loads.size(), 2U);
}

} // namespace
} // namespace ravel
