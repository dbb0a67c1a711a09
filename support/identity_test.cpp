#include "support/identity.h"

#include <gtest/gtest.h>

namespace ravel {
namespace {

namespace fs = std::filesystem;

TEST(Identity, FollowsAWrapperToTheProgramThatItStarts) {
  const TemporaryFolder folder = TemporaryFolder::create().value();
  const auto install = [&](const char* place, const char* program) {
    const Path bin = folder.path() / place;
    make_folders(bin).value();
    write_file(bin / "tool", "#!/bin/sh\nexec \"${0%/*}/real\" \"$@\" 2>/dev/null\n").value();
    permissions(bin / "tool", fs::perms::owner_all);
    fs::copy_file(program, bin / "real", fs::copy_options::overwrite_existing);
    return digest_of(code_behind({bin / "tool", "--version"}));
  };
  const std::string first = install("one", "/bin/true");
  EXPECT_EQ(install("moved", "/bin/true"), first);
  EXPECT_NE(install("one", "/bin/false"), first);
}

TEST(Identity, HasAScriptThatAWrapperReadsFromItsOwnFolder) {
  const TemporaryFolder folder = TemporaryFolder::create().value();
  ASSERT_TRUE(write_file(folder.path() / "tool", "#!/bin/sh\n. \"$(dirname \"$0\")/mode.sh\"\n"));
  ASSERT_TRUE(write_file(folder.path() / "mode.sh", "true\n"));
  permissions(folder.path() / "tool", fs::perms::owner_all);
  EXPECT_TRUE(code_behind({folder.path() / "tool"}).contains(canonical(folder.path() / "mode.sh")));
}

TEST(Identity, OfACommandHasItsScriptsAndNotItsLog) {
  const TemporaryFolder folder = TemporaryFolder::create().value();
  const Path script = folder.path() / "my-pass.py";
  const Path log = folder.path() / "log";
  ASSERT_TRUE(write_file(script, "") && write_file(log, ""));
  const CodeFiles files = code_named_in(fmt::format("python3 '{}' 2>>{}", script.string(), log.string()));
  EXPECT_TRUE(files.contains(canonical(script)));
  EXPECT_FALSE(files.contains(canonical(log)));
}

} // namespace
} // namespace ravel
