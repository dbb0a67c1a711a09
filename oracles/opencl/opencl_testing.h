#pragma once

#include "ir/oracle_choice.h"
#include "oracles/opencl/oracle.h"
#include "oracles/oracle_testing.h"

#include <gmock/gmock.h>

namespace ravel::oracles::testing {

/// Lanes leave a loop at different times.
constexpr std::string_view looping_case = R"(
group_size 4 1 1
group_count 2 1 1
input 5
func @main -> i32 {
^entry:
  %x: i32 = lane_id 0
  %step: i32 = input 0
  br ^loop(%x)
^loop(%n: i32):
  %mixed: i32 = xor %n, %step
  emit %mixed
  %next: i32 = add %n, %step
  %more: i1 = ule %next, %step
  cond_br %more, ^loop(%next), ^done
^done:
  return %next
})";

class OpenCl : public ::testing::Test {
protected:
  void SetUp() override {
    auto opened = info.open({});
    if (!opened && !opened.error().broken)
      GTEST_SKIP() << opened.error().message;
    oracle = must(std::move(opened));
  }

  static Settings settings(std::string_view text) {
    return text.empty() ? Settings() : must(ir::parse_oracle_choice(fmt::format("opencl:{}", text))).settings;
  }
  Request looping(std::string_view text = {}) const {
    return request(info, ir::testing::parse(looping_case), settings(text));
  }
  Request file(std::string_view source, std::string_view text = {}) const {
    return {Input::from_bytes(Format::OpenCl, std::string(source), "k.cl"),
            with_fallbacks(settings(text), info.settings)};
  }

  const OracleInfo info = opencl_oracle();
  std::unique_ptr<Oracle> oracle;
};

} // namespace ravel::oracles::testing
