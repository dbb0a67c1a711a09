#include "oracles/emulator/dpp.h"

namespace ravel::amdgpu {
namespace {

constexpr uint32_t nowhere = LanePattern::nowhere;
// A row has 16 lanes, and four banks of 4.
constexpr uint32_t row_lanes = 16;
constexpr uint32_t bank_lanes = 4;

constexpr uint32_t in_row(uint32_t lane, uint32_t position) {
  return lane - (lane % row_lanes) + (position % row_lanes);
}

struct Control {
  std::string_view name;
  /// Gives the lane that a lane reads. `n` is the modifier's value.
  uint32_t (*from)(uint32_t lane, uint32_t n);
};

constexpr Control controls[] = {
    {"row_shl", [](uint32_t lane, uint32_t n) { return (lane % row_lanes) + n < row_lanes ? lane + n : nowhere; }},
    {"row_shr", [](uint32_t lane, uint32_t n) { return lane % row_lanes >= n ? lane - n : nowhere; }},
    {"row_ror", [](uint32_t lane, uint32_t n) { return in_row(lane, lane - n); }},
    {"row_mirror", [](uint32_t lane, uint32_t) { return lane ^ 15; }},
    {"row_half_mirror", [](uint32_t lane, uint32_t) { return lane ^ 7; }},
    // This control is `row_share` from gfx10 on, and `row_newbcast` from gfx90a on.
    {"row_share", in_row},
    {"row_newbcast", in_row},
    {"row_xmask", [](uint32_t lane, uint32_t n) { return in_row(lane, lane ^ n); }},
    // Only gfx9 moves data between rows.
    {"wave_shl", [](uint32_t lane, uint32_t) { return lane + 1 < max_wave_lanes ? lane + 1 : nowhere; }},
    {"wave_shr", [](uint32_t lane, uint32_t) { return lane > 0 ? lane - 1 : nowhere; }},
    {"wave_rol", [](uint32_t lane, uint32_t) { return (lane + 1) % max_wave_lanes; }},
    {"wave_ror", [](uint32_t lane, uint32_t) { return (lane - 1) % max_wave_lanes; }},
    // The last lane of each row, or of the low half, is broadcast to the next row or half. The lanes of the first one
    // keep their own values.
    {"row_bcast", [](uint32_t lane, uint32_t n) { return lane > n ? (lane & ~n) - 1 : lane; }},
};

/// Takes a modifier such as `quad_perm:[1,0,3,2]`, which gives the source of each lane in every run of `count` lanes.
std::optional<LanePattern> take_listed(Statement& statement, std::string_view name, uint32_t count) {
  std::vector<uint32_t> listed;
  for (const char c : statement.take(name).value_or(""))
    if (c >= '0' && c <= '7')
      listed.push_back(c - '0');
  if (listed.size() != count)
    return std::nullopt;
  return make_pattern([&](uint32_t lane) { return lane - (lane % count) + (listed[lane % count] % count); });
}

std::optional<LanePattern> take_control(Statement& statement) {
  for (const Control& control : controls)
    if (const auto n = statement.take_number(control.name); n || statement.take(control.name))
      return make_pattern([&](uint32_t lane) { return control.from(lane, static_cast<uint32_t>(n.value_or(0))); });
  return take_listed(statement, "quad_perm", bank_lanes);
}

} // namespace

LaneMask LanePattern::fetch(const VectorWord& source, LaneMask exec, VectorWord& result) const {
  LaneMask written = 0;
  for_lanes_in(exec & enabled, [&](uint32_t lane) {
    const bool present = from[lane] < max_wave_lanes && (reads_inactive || ((exec >> from[lane]) & 1) != 0);
    result.set(lane, present ? source.get(from[lane]) : Shadowed{});
    written |= LaneMask{present || reads_zero} << lane;
  });
  return written;
}

std::optional<LanePattern> take_dpp(Statement& statement) {
  if (statement.modifiers.empty())
    return std::nullopt;
  auto pattern = take_listed(statement, "dpp8", 8);
  const bool is_dpp8 = pattern.has_value();
  if (!is_dpp8)
    pattern = take_control(statement);
  if (!pattern)
    return std::nullopt;
  const int64_t rows = statement.take_number("row_mask").value_or(15);
  const int64_t banks = statement.take_number("bank_mask").value_or(15);
  for (uint32_t lane = 0; lane < max_wave_lanes; ++lane)
    if (((rows >> (lane / row_lanes)) & (banks >> (lane % row_lanes / bank_lanes)) & 1) == 0)
      pattern->enabled &= ~(LaneMask{1} << lane);
  pattern->reads_inactive = statement.take_number("fi").value_or(0) != 0;
  // `bound_ctrl:0` is an old spelling of `bound_ctrl:1`.
  pattern->reads_zero = statement.take("bound_ctrl").has_value() || is_dpp8;
  return pattern;
}

uint8_t dpp_source(std::string_view mnemonic, const Chip& chip) {
  if (!mnemonic.contains("rev_") || mnemonic.contains("_f") || mnemonic.starts_with("v_bfrev"))
    return 0;
  return mnemonic.starts_with("v_sub") || chip.generation < 11 ? 1 : 0;
}

} // namespace ravel::amdgpu
