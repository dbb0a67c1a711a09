#include "fuzzers/targets/inputs/codec.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "pipeline/vm/file.h"

#include <gmock/gmock.h>

#include <set>

namespace ravel::fuzzers {
namespace {

using oracles::SettingSpec;
using ::testing::HasSubstr;

class Narrow final : public oracles::Oracle {
public:
  std::string version() const override { return "1"; }
  ir::Settings draw(Choices& choices, ir::Settings given) const override {
    given.try_emplace("passes", choices.one_in(2) ? "fold" : "sink,fold");
    return given;
  }
  ir::Limits limits(const ir::Settings& settings) const override {
    return {.features = settings.at("wide") == "yes" ? ir::basic_features : ir::Features()};
  }
  oracles::OrOutcome<oracles::Plan> plan(const oracles::Request&) override { return oracles::Plan(); }
};

class CodecTest : public ::testing::Test {
protected:
  static std::string random_bytes(uint64_t seed) {
    Choices choices(seed);
    std::string bytes(choices.between(5, 300), '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(choices.below(256)); });
    return bytes;
  }
  static std::string with_line(std::string_view line) {
    return fmt::format("ravel 1\n{}\nfunc @main -> i32 {{\n^a:\n%x: i32 = const 7\nreturn %x\n}}\n", line);
  }

  Narrow oracle;
  oracles::OracleInfo info{.name = "narrow",
                           .settings = {{.name = "wide", .values = {"no", "yes"}, .fallback = "no"},
                                        {.name = "passes", .type = SettingSpec::Type::List, .items = {"fold", "sink"}},
                                        {.name = "command", .type = SettingSpec::Type::Text}}};
  Codec codec{oracle, info};
};

TEST_F(CodecTest, AnyBytesAreACaseWhoseTextMeansTheSame) {
  std::set<ir::Settings> drawn;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const auto request = codec.decode(random_bytes(seed));
    ASSERT_TRUE(request) << request.error().message;
    const auto again = codec.decode(print(request->input.subject));
    ASSERT_TRUE(again);
    EXPECT_EQ(again->input.subject, request->input.subject);
    EXPECT_EQ(again->settings, request->settings);
    drawn.insert(request->settings);
  }
  EXPECT_EQ(drawn.size(), 4);
}

TEST_F(CodecTest, MutantsAreCasesThatTheTargetTakes) {
  Choices choices(1);
  std::string text;
  std::set<std::string> seen;
  for (uint64_t step = 0; step < 60; ++step) {
    text = step % 6 == 5 ? codec.crossover(text, random_bytes(step), choices) : codec.mutate(text, choices);
    ASSERT_TRUE(ir::parse_case(text)) << text;
    ASSERT_TRUE(text.size() > max_input_bytes || codec.decode(text)) << text;
    seen.insert(text);
  }
  EXPECT_GT(seen.size(), 55);
}

TEST_F(CodecTest, TrimmingOnlyShrinks) {
  Choices choices(2);
  std::string text = print(codec.decode(random_bytes(3))->input.subject);
  const size_t original = text.size();
  for (int step = 0; step < 20; ++step) {
    const std::string trimmed = codec.trim(text, choices);
    ASSERT_LE(trimmed.size(), text.size());
    ASSERT_TRUE(ir::parse_case(trimmed) && codec.decode(trimmed));
    text = trimmed;
  }
  EXPECT_LT(text.size(), original);
}

TEST_F(CodecTest, ACaseKeepsItsProgramUnderAnotherOraclesLine) {
  const auto request = codec.decode(with_line("oracle other:command=ls"));
  ASSERT_TRUE(request);
  EXPECT_EQ(request->input.reference.traces[0][0].value, 7);
  EXPECT_EQ(request->settings.at("command"), "");
}

TEST_F(CodecTest, RefusesWhatACampaignCouldNotDraw) {
  EXPECT_TRUE(codec.decode(with_line("oracle narrow:passes=sink,sink")));
  EXPECT_THAT(codec.decode(with_line("oracle narrow:command=ls")).error().message, HasSubstr("command=ls"));
  EXPECT_THAT(codec.decode(with_line("oracle narrow:passes=sink,dot-cfg")).error().message, HasSubstr("dot-cfg"));
  EXPECT_THAT(codec.decode(with_line("oracle narrow:wide=maybe")).error().message, HasSubstr("maybe"));
  EXPECT_THAT(codec.decode(with_line("group_size 512 1 1")).error().message, HasSubstr("limits"));
  EXPECT_THAT(codec.decode(std::string(max_input_bytes + 1, 'x')).error().message, HasSubstr("65536 bytes"));
}

TEST_F(CodecTest, BytecodeIsItselfOrIsGenerated) {
  int valid = 0;
  for (uint64_t seed = 0; seed < 20; ++seed)
    if (const std::string file = decode_bytecode(random_bytes(seed)); vm::load_verified(file)) {
      ++valid;
      EXPECT_EQ(decode_bytecode(file), file);
    }
  EXPECT_GT(valid, 5);
}

} // namespace
} // namespace ravel::fuzzers
