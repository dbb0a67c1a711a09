#include "oracles/chain/description.h"
#include "oracles/chain/placeholders.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::chain {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view sound = R"(format = 1
name = "mine"
takes = "spirv"
[[tool]]
name = "t"
program = "bin/t"
version = "1"
[[route]]
judge = "evaluator"
[[route.step]]
command = ["t", "{input}", "-o{output}"]
)";

Result<Description> read(std::string_view text) {
  const std::array forms{
      std::make_shared<const oracles::FormInfo>(oracles::FormInfo{.name = "spirv", .format = oracles::Format::Spirv})};
  return read_description(text, "/own/t.toml", forms);
}

TEST(TargetFile, TakesPathsFromItsFolderHoweverItWasSaved) {
  for (const std::string& text : {std::string(sound), "\xef\xbb\xbf" + replace_all(sound, "\n", "\r\n")}) {
    const auto chain = std::get<Chain>(read(text).value());
    EXPECT_EQ(chain.tools.at(0).program, "/own/bin/t");
    EXPECT_EQ(chain.routes.at(0).steps.at(0).extension, ".spv");
  }
}

TEST(TargetFile, AMistakeGetsItsLineAndCause) {
  const struct {
    const char* from;
    const char* to;
    const char* said;
  } rows[] = {
      {"\"mine\"", "\"My tool\"", "t.toml:2:8: 'name' takes up to 40 lower-case letters"},
      {"\"mine\"", "mine", "t.toml:2:"},
      {"\"spirv\"", "\"glsl\"", "t.toml:3:9: no form in this build of Ravel is called 'glsl'; there are spirv"},
      {"program", "programme", "t.toml:6:1: [[tool]] has no key 'programme'"},
      {"version = \"1\"", "", "t.toml:4:1: [[tool]] needs either 'version' or 'version_arguments'"},
      {"version = \"1\"", "version = 1", "t.toml:7:11: 'version' takes a line of text"},
      {"version = \"1\"", "version = \"1\"\nunsupported_statuses = [0]", "t.toml:8:24: 'unsupported_statuses' takes"},
      {"version = \"1\"", "version = \"1\"\nunsupported_messages = [\"\"]", "would make every failure a skip"},
      {"\"evaluator\"", "\"me\"", "t.toml:9:9: no judge is called 'me'; there are evaluator, runner, crashes"},
      {"[[route.step]]", "[route.step]", "needs one or more tables headed [[route.step]]"},
      {"[\"t\",", "[\"u\",", "t.toml:11:11: no [[tool]] is called 'u'; there are t"},
      {"{input}", "{data}", "t.toml:11:11: no placeholder of this step is called 'data'"},
      {"command", "gives = \"glsl\"\ncommand", "t.toml:11:9: the evaluator needs the last step to give 'spv'"},
      {"format = 1", "format = 2", "upgrade Ravel"},
      {"takes", "plugin = \"a.so\"\ntakes", "a plugin's file has no key"},
  };
  for (const auto& [from, to, said] : rows)
    EXPECT_THAT(read(replace_all(sound, from, to)).error().message, HasSubstr(said));
}

TEST(Placeholders, OtherBracesAreText) {
  EXPECT_THAT(placeholders_in("{a}{} ${home} {print $1} {{groups-x}}"), ElementsAre("a", "groups-x"));
  EXPECT_EQ(expand("a{b}c", [](const std::string& name) { return '<' + name + '>'; }), "a<b>c");
}

} // namespace
} // namespace ravel::chain
