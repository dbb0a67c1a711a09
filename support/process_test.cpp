#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>

namespace ravel {
namespace {

TEST(RunCommand, PassesInputAndKeepsBothOutputs) {
  const Finished finished = run_command({{"sh", "-c", "cat; echo oops >&2; exit 3"}, "text"}).value();
  EXPECT_EQ(finished.output, "text");
  EXPECT_EQ(finished.errors, "oops\n");
  EXPECT_EQ(finished.code, 3);
}

TEST(RunCommand, TellsASignalFromAHangFromAMissingProgram) {
  const Finished crashed = run_command({{"sh", "-c", "kill -SEGV $$"}}).value();
  EXPECT_EQ(crashed.end, Finished::End::Signalled);
  EXPECT_EQ(crashed.code, SIGSEGV);
  EXPECT_EQ(run_command({{"sh", "-c", "while :; do :; done"}, "", 1})->end, Finished::End::TimedOut);
  EXPECT_EQ(run_command({{"/no/such/tool"}}).error().message, "cannot run /no/such/tool: No such file or directory");
}

TEST(ShellQuote, SurvivesTheShell) {
  for (const std::string text : {"", "a b", "it's", "$(echo no) `x` \"y\" \\ *", "two\nlines"})
    EXPECT_EQ(run_command({{"sh", "-c", "printf %s " + shell_quote(text)}})->output, text);
}

TEST(Files, RoundTripAndNameTheCause) {
  const TemporaryFolder folder = TemporaryFolder::create().value();
  const Path path = folder.path() / "a b";
  EXPECT_EQ(read_file(path).error().message, path.string() + ": cannot read: No such file or directory");
  ASSERT_TRUE(write_file(path, std::string("x\0y", 3)));
  EXPECT_EQ(read_file(path).value(), std::string("x\0y", 3));
  std::filesystem::resize_file(path, max_file_bytes + 1);
  EXPECT_EQ(read_file(path).error().message, path.string() + ": larger than the limit of 256 MiB");
}

TEST(RunCommand, FindsAStallButWaitsForABusyWrapper) {
  EXPECT_EQ(run_command({{"sh", "-c", "sleep 1000; true"}, "", 1})->end, Finished::End::TimedOut);
  // The shell sleeps for longer than the limit, while its child works. The limit is this process's, so a child sets it.
  const auto busy = [] {
    limit_waiting(0.5);
    _exit(run_command({{"sh", "-c", "timeout 1.5 sh -c 'while :; do :; done'; true"}})->succeeded() ? 0 : 1);
  };
  EXPECT_EXIT(busy(), ::testing::ExitedWithCode(0), "");
}

TEST(RunCommand, LimitsTheTimeOfAllThatAWrapperStarts) {
  const std::string forever = "while :; do timeout 0.3 sh -c 'while :; do :; done'; done";
  EXPECT_EQ(run_command({{"sh", "-c", forever}, "", 1})->end, Finished::End::TimedOut);
}

TEST(Files, AStreamIsWrittenInPlace) {
  EXPECT_TRUE(write_file("/dev/null", "text"));
  EXPECT_EQ(write_file("/dev/full", "text").error().message, "/dev/full: cannot write: No space left on device");
}

} // namespace
} // namespace ravel
