// Each file of corpus/files/ opens with the options of a `ravel check`, and the exit statuses that are right for it.

#include "harness/commands/commands_testing.h"
#include "oracles/registry/registry.h"
#include "support/text.h"

#include <gmock/gmock.h>

namespace ravel::harness::testing {
namespace {

class Files : public CommandTest {
protected:
  /// Checks the files that need `scripts/get llvm-23`, or else the others. Returns how many there were.
  size_t check_files(bool on_newest) const {
    size_t count = 0;
    for (const auto& file : std::filesystem::directory_iterator(root / "corpus/files")) {
      const std::string text = read_file(file).value();
      const auto header = [&](const std::string& key) {
        const size_t start = text.find(key) + key.size();
        return split(text.substr(start, text.find('\n', start) - start), ' ');
      };
      std::vector<std::string> words = header(" check:");
      if ((std::ranges::count(words, "$LLVM_23") != 0) != on_newest)
        continue;
      if (std::ranges::count(words, "vulkan:device=swiftshader") != 0 && !exists(root / ".targets/swiftshader"))
        continue;
      std::ranges::replace(words, std::string("$LLVM_23"), newest.string());
      words.insert(words.begin(), {"check", "--no-known", file.path()});
      const Printed run = ravel(words, oracles::registered_oracles());
      EXPECT_THAT(header(" status:"), ::testing::Contains(std::to_string(std::to_underlying(run.status))))
          << file << run.output << run.errors;
      ++count;
    }
    return count;
  }

  static std::string linked_llvm() {
    return ravel({"oracles", "--oracle", "llvm-cfg"}, oracles::registered_oracles()).output;
  }

  const Path root = std::filesystem::current_path();
  const Path newest = root / ".targets/llvm-23/bin";
};

TEST_F(Files, GetTheirVerdictsOnTheLinkedLlvm) {
  if (!linked_llvm().contains("LLVM 22.") || !exists(root / ".targets/glslang"))
    GTEST_SKIP() << "needs LLVM 22, and scripts/get glslang";
  EXPECT_GT(check_files(false), 0U);
}

TEST_F(Files, GetTheirVerdictsOnTheNewestLlvm) {
  if (!linked_llvm().contains("LLVM 22.") || !exists(newest))
    GTEST_SKIP() << "needs LLVM 22, and scripts/get llvm-23";
  EXPECT_GT(check_files(true), 0U);
}

} // namespace
} // namespace ravel::harness::testing
