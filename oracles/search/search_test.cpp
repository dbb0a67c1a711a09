#include "oracles/search/layout.h"
#include "oracles/search/search.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <functional>

namespace ravel::search {
namespace {

constexpr Scalar i32{4};
constexpr Scalar f32{4, true};

/// Runs a search, and returns the inputs that it chooses.
std::vector<Input> search(std::vector<Slot> slots, const std::function<Observation(const Input&)>& run) {
  Search inputs(std::move(slots));
  std::vector<Input> tried;
  while (tried.size() < 200)
    inputs.report(run(tried.emplace_back(inputs.next())));
  std::vector<Input> chosen;
  for (const size_t n : inputs.choose(4))
    chosen.push_back(tried[n]);
  return chosen;
}

TEST(Numbers, FloatsAreThoseOfTheHost) {
  for (const float number : {0.0F, -0.0F, 1.0F, -2.5F, 0x1p-126F, 0x1.fffffep127F, INFINITY}) {
    EXPECT_EQ(float_bits(number, 4), std::bit_cast<uint32_t>(number));
    EXPECT_EQ(float_bits(number, 8), std::bit_cast<uint64_t>(double{number}));
    EXPECT_EQ(float_value(std::bit_cast<uint32_t>(number), 4), number);
  }
  EXPECT_EQ(float_bits(-1.5, 2), 0xbe00);
  EXPECT_EQ(float_bits(1e6, 2), 0x7c00);
}

TEST(Numbers, OrdinaryStylesHaveNormalFloats) {
  for (const Style style : {Style::Small, Style::Ordinary, Style::Bits})
    for (uint64_t n = 0; n < 500; ++n)
      ASSERT_TRUE(std::isnormal(std::bit_cast<float>(static_cast<uint32_t>(make_number(f32, style, 1, n)))));
}

TEST(Value, ItsTextGivesTheSameBytes) {
  Value value{{f32, {2}, {1}, {1}}, 64, Style::Mixed, 7};
  value.write(6, 4, 0xaabbccdd);
  EXPECT_EQ(value.read(6, 4), 0xaabbccdd);
  EXPECT_EQ(parse_value(value_text(value), 16).value(), value);
  const std::vector<uint8_t> bytes = value.bytes();
  for (uint32_t offset = 0; offset < value.size; ++offset)
    EXPECT_EQ(bytes[offset], value.read(offset, 1));
}

TEST(Value, BadTextIsRefused) {
  for (const char* text : {"i32", "i32.small", "i32.small(17)", "i33.small(1)", "i32.tiny(1)", "i32.small(1)x",
                           "i32.small(1)[1:0]", "i32.small(1)[0]", "i32.small(1)[0:1", "i32.small(1)[0:1]]"})
    EXPECT_FALSE(parse_value(text, 16)) << text;
}

TEST(Layout, IsThatOfAnArrayOfStructs) {
  EXPECT_EQ(guess_layout({{0, f32}, {8, {2}}, {12, f32}, {20, {2}}, {24, f32}}),
            (std::vector<Scalar>{f32, i32, {2}, {1}, {1}}));
  EXPECT_EQ(guess_layout({{8, f32}, {40, f32}}), std::vector{f32});
}

TEST(Search, MeetsOneComparisonAfterAnother) {
  const auto chosen =
      search({{.shape = {.size = 4}}, {.shape = {.size = 64}, .is_buffer = true}}, [](const Input& input) {
        Observation seen{.usable = true, .reads = {{1, 20, i32}}};
        const uint64_t operands[][2] = {{input[0].read(0, 4), 0xdeadbeef},
                                        {(input[1].read(20, 4) + 1000) & i32.mask(), 0x12345678}};
        for (const auto& [left, right] : operands) {
          seen.comparisons.push_back({right, i32, left, right});
          if (left != right)
            break;
          seen.goals.push_back(right);
        }
        return seen;
      });
  EXPECT_EQ(chosen.at(0)[0].read(0, 4), 0xdeadbeef);
  EXPECT_EQ(chosen.at(0)[1].read(20, 4), 0x12345678 - 1000);
}

TEST(Search, TriesTheProgramsConstants) {
  Search inputs({{.shape = {{f32}, 4}}}, {{{8}, 123456}});
  bool is_met = false;
  for (int n = 0; n < 200 && !is_met; ++n) {
    is_met = float_value(inputs.next()[0].read(0, 4), 4) == 123456;
    inputs.report({.usable = true, .goals = {1}});
  }
  EXPECT_TRUE(is_met);
}

TEST(Search, FitsABufferToItsReads) {
  const auto chosen = search({{{.size = 64}, true, true, 1 << 20}}, [](const Input& input) {
    if (input[0].size < 5004)
      return Observation{.overrun = Read{0, 5000, f32}};
    return Observation{.usable = true, .effects = 1, .reads = {{0, 5000, f32}}};
  });
  ASSERT_EQ(chosen.size(), 4);
  EXPECT_EQ(chosen.back()[0].layout, std::vector{f32});
}

} // namespace
} // namespace ravel::search
