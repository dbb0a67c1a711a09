// Outside evidence for the in-tree validator: modules from SPIRV-Tools' tests, and solutions of the formal model of
// Klimis et al. Those files are not part of the project.

#include "oracles/spirv/tools/toolchain.h"
#include "pipeline/spirv/validator/environment.h"
#include "pipeline/spirv/validator/validate.h"
#include "support/files.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

namespace ravel::spirv {
namespace {

class ReferenceModules : public ::testing::Test {
protected:
  void SetUp() override {
    const char* data = std::getenv("RAVEL_REFERENCE_DATA");
    if (data == nullptr || !std::filesystem::exists(Path(data) / "spirv-cfg"))
      GTEST_SKIP() << "RAVEL_REFERENCE_DATA names no folder with spirv-cfg in it";
    root_ = Path(data) / "spirv-cfg";
  }

  /// For each file, `valid`, or the rule that it breaks, or why it is no module.
  std::map<std::string, std::string> verdicts(std::string_view folder) {
    std::map<std::string, std::string> found;
    for (const auto& file : std::filesystem::directory_iterator(root_ / folder)) {
      const std::string text = read_file(file).value();
      auto bytes = Toolchain().assemble(text, environment_of_text(text));
      if (!bytes) {
        const auto newer = Toolchain::open(".targets/spirv-tools-latest/bin");
        if (!newer) {
          ++unread_;
          continue;
        }
        bytes = newer->assemble(text, environment_of_text(text));
      }
      const auto module = Module::read(bytes.value());
      const auto breach = module ? validate(*module) : std::nullopt;
      found[file.path().stem()] = !module        ? module.error().message
                                  : !breach      ? "valid"
                                  : breach->open ? "open"
                                                 : std::string(name(breach->rule));
    }
    EXPECT_FALSE(found.empty());
    return found;
  }

  void TearDown() override {
    if (unread_ > 0 && !HasFailure())
      GTEST_SKIP() << unread_ << " files need a newer assembler: run scripts/get spirv-tools-latest";
  }

private:
  Path root_;
  size_t unread_ = 0;
};

TEST_F(ReferenceModules, ValidOnesAreAccepted) {
  for (const char* folder : {"spirv-tools/valid", "alloy/valid"})
    for (const auto& [file, verdict] : verdicts(folder))
      EXPECT_EQ(verdict, "valid") << file;
}

TEST_F(ReferenceModules, InvalidOnesBreakARule) {
  for (const char* folder : {"spirv-tools/invalid", "alloy/invalid"})
    for (const auto& [file, verdict] : verdicts(folder))
      EXPECT_TRUE(verdict != "valid" && verdict != "open" && !verdict.contains(' ')) << file << ": " << verdict;
}

TEST_F(ReferenceModules, DisputedOnesAreDecidedAsTheManualSays) {
  for (const auto& [file, verdict] : verdicts("alloy/disputed"))
    EXPECT_EQ(verdict, file.contains("OrderOfOpSwitch")       ? "consecutive-targets"
                       : file.contains("StructurallyAcyclic") ? "continue-entry"
                                                              : "valid")
        << file;
}

} // namespace
} // namespace ravel::spirv
