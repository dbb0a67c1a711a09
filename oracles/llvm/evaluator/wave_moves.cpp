// Lane reads, permutes and DPP. What comes from an inactive lane is open, except in DPP, whose operands say what a lane
// then gets.

#include "oracles/llvm/evaluator/wave_rows.h"

namespace ravel::llvm_ir {
namespace {

/// A source that is never active.
constexpr uint32_t no_lane = max_wave_lanes;

/// Gives a lane the operand that a source lane has.
void fetch(const Meeting& meeting, uint32_t lane, size_t position, uint64_t source) {
  if (!meeting.has(source))
    return leave_open(meeting, lane);
  const Cell* own = meeting.operand(lane, position);
  const Cell* theirs = meeting.operand(static_cast<uint32_t>(source), position);
  for (size_t n = 0; Cell& cell : meeting.result(lane)) {
    cell = theirs[n];
    // A loan means something only to the lane that made it.
    if (cell.loan != own[n++].loan)
      cell = {cell.bits, make_taint(Level::Open, meeting.step.place)};
  }
}

bool fetch_each(const Meeting& meeting, size_t position, auto&& source_of) {
  for (const uint32_t lane : meeting.active)
    fetch(meeting, lane, position, source_of(lane));
  return true;
}

/// Makes the results depend on an operand that must be the same in all lanes.
void require_uniform(const Meeting& meeting, size_t position) {
  const bool uniform = is_uniform(meeting, position);
  const Taint taint = worst_taint(meeting, position);
  for (const uint32_t lane : meeting.active)
    if (uniform)
      depend_on(meeting, lane, taint);
    else
      leave_open(meeting, lane);
}

/// Makes each lane's result depend on an operand that the lane has for itself.
bool select_by(const Meeting& meeting, size_t position) {
  for (const uint32_t lane : meeting.active)
    depend_on(meeting, lane, meeting.operand(lane, position)->taint);
  return true;
}

bool copy(const Meeting& meeting) {
  return fetch_each(meeting, 0, [](uint32_t lane) { return lane; });
}

bool read_first_lane(const Meeting& meeting) {
  return fetch_each(meeting, 0, [&](uint32_t) { return meeting.first(); });
}

bool read_lane(const Meeting& meeting) {
  fetch_each(meeting, 0, [&](uint32_t) { return meeting.immediate(1) % meeting.wave_size(); });
  require_uniform(meeting, 1);
  return true;
}

bool write_lane(const Meeting& meeting) {
  const uint64_t target = meeting.immediate(1) % meeting.wave_size();
  for (const uint32_t lane : meeting.active)
    if (lane != target) {
      fetch(meeting, lane, 2, lane);
    } else {
      fetch(meeting, lane, 0, is_uniform(meeting, 0, meeting.step.result_width) ? lane : no_lane);
      depend_on(meeting, lane, worst_taint(meeting, 0));
    }
  require_uniform(meeting, 1);
  return true;
}

bool shuffle(const Meeting& meeting) {
  return fetch_each(meeting, 0, [&](uint32_t lane) { return meeting.operand(lane, 1)->bits; }) && select_by(meeting, 1);
}

/// The lane that a `ds` permute's address names, unless chips differ on it.
uint32_t addressed_lane(const Meeting& meeting, uint32_t lane) {
  const auto named = static_cast<uint32_t>(meeting.operand(lane, 0)->bits / 4 % meeting.wave_size());
  return meeting.machine.lane.permutes_span_wave || named / 32 == lane / 32 ? named : no_lane;
}

bool permute_backward(const Meeting& meeting) {
  return fetch_each(meeting, 1, [&](uint32_t lane) { return addressed_lane(meeting, lane); }) && select_by(meeting, 0);
}

/// A lane to which no lane sends gets zero, and one to which several send gets any of their values.
bool permute_forward(const Meeting& meeting) {
  std::array<uint64_t, no_lane + 1> senders{};
  for (const uint32_t lane : meeting.active)
    senders[addressed_lane(meeting, lane)] |= uint64_t{1} << lane;
  const Taint taint = worst_taint(meeting, 0);
  for (const uint32_t lane : meeting.active) {
    if (senders[no_lane] != 0 || std::popcount(senders[lane]) > 1)
      leave_open(meeting, lane);
    else if (senders[lane] == 0)
      meeting.result(lane)[0] = {};
    else
      fetch(meeting, lane, 1, *Lanes{senders[lane]});
    depend_on(meeting, lane, taint);
  }
  return true;
}

/// The lane within a run of `2^bits` that a packed list of selectors names.
uint32_t selected(uint32_t lane, uint64_t selectors, uint32_t bits) {
  const uint32_t mask = (1U << bits) - 1;
  return (lane & ~mask) | (static_cast<uint32_t>(selectors >> (bits * (lane & mask))) & mask);
}

/// The evaluator lacks the modes of a swizzle that rotate and that serve an FFT.
bool swizzle(const Meeting& meeting) {
  const uint64_t pattern = meeting.immediate(1);
  if (pattern >> 8 == 0x80)
    return fetch_each(meeting, 0, [&](uint32_t lane) { return selected(lane, pattern, 2); });
  return pattern < 0x8000 && fetch_each(
                                 meeting, 0,
                                 [&](uint32_t lane) {
                                   return (lane & 32) | ((((lane & pattern) | (pattern >> 5)) ^ (pattern >> 10)) & 31);
                                 });
}

/// The source lane of a DPP control for which the manuals leave in doubt what the lane gets.
constexpr uint32_t doubtful_lane = no_lane + 1;

/// The lane that a lane reads under a DPP control. It is absent for a control that does not exist.
std::optional<uint32_t> dpp_source(uint32_t lane, uint32_t control, uint32_t wave_size) {
  const uint32_t row = lane & ~15U;
  const uint32_t column = lane & 15;
  const uint32_t count = control & 15;
  if (control < 0x100)
    return selected(lane, control, 2);
  // clang-format off
  switch (control) {
  case 0x100: case 0x110: case 0x120: return std::nullopt;
  case 0x130: return lane + 1;                               // wave_shl
  case 0x134: return (lane + 1) % wave_size;                 // wave_rol
  case 0x138: return lane == 0 ? no_lane : lane - 1;         // wave_shr
  case 0x13c: return (lane + wave_size - 1) % wave_size;     // wave_ror
  case 0x140: return lane ^ 15;                              // row_mirror
  case 0x141: return lane ^ 7;                               // row_half_mirror
  case 0x142: return row == 0 ? doubtful_lane : row - 1;     // row_bcast:15
  case 0x143: return lane < 32 ? doubtful_lane : 31;         // row_bcast:31
  default: break;
  }
  switch (control - count) {
  case 0x100: return column + count < 16 ? lane + count : no_lane; // row_shl
  case 0x110: return column >= count ? lane - count : no_lane;     // row_shr
  case 0x120: return row | ((column - count) & 15);                // row_ror
  case 0x150: return row | count;                                  // row_share
  case 0x160: return lane ^ count;                                 // row_xmask
  default: return std::nullopt;
  }
  // clang-format on
}

/// `Value` is the position of the operand that moves. An operand before it is what a lane keeps if it gets nothing.
template <size_t Value>
bool move_dpp(const Meeting& meeting) {
  const auto control = static_cast<uint32_t>(meeting.immediate(Value + 1));
  const uint64_t rows = meeting.immediate(Value + 2);
  const uint64_t banks = meeting.immediate(Value + 3);
  const bool zero_fills = meeting.immediate(Value + 4) != 0;
  for (const uint32_t lane : meeting.active) {
    const auto source = dpp_source(lane, control, meeting.wave_size());
    if (!source)
      return false;
    const bool enabled = ((rows >> (lane / 16)) & (banks >> (lane / 4 % 4)) & 1) != 0;
    if (enabled && (meeting.has(*source) || *source == doubtful_lane))
      fetch(meeting, lane, Value, *source);
    else if (enabled && zero_fills)
      std::ranges::fill(meeting.result(lane), Cell{});
    else
      fetch(meeting, lane, 0, Value == 0 ? no_lane : lane);
  }
  return true;
}

bool move_dpp8(const Meeting& meeting) {
  return fetch_each(meeting, 0, [&](uint32_t lane) { return selected(lane, meeting.immediate(1), 3); });
}

/// `Flip` is 16 if each row reads the other row of its pair.
template <uint32_t Flip>
bool permute_row(const Meeting& meeting) {
  const uint64_t selectors = meeting.immediate(2) | (meeting.immediate(3) << 32);
  fetch_each(meeting, 1, [&](uint32_t lane) { return selected(lane, selectors, 4) ^ Flip; });
  require_uniform(meeting, 2);
  require_uniform(meeting, 3);
  return true;
}

template <uint32_t Flip>
bool permute_row_by_lane(const Meeting& meeting) {
  fetch_each(meeting, 1, [&](uint32_t lane) { return ((lane & ~15U) ^ Flip) | (meeting.operand(lane, 2)->bits & 15); });
  return select_by(meeting, 2);
}

bool swap_halves(const Meeting& meeting) {
  return fetch_each(meeting, 0, [](uint32_t lane) { return lane ^ 32; });
}

} // namespace

std::span<const WaveOp> wave_moves() {
  static constexpr WaveOp rows[] = {
      {"readfirstlane", read_first_lane},
      {"readlane", read_lane},
      {"writelane", write_lane},
      {"wave.shuffle", shuffle},
      {"ds.bpermute", permute_backward},
      {"ds.permute", permute_forward},
      {"ds.swizzle", swizzle},
      {"mov.dpp", move_dpp<0>},
      {"update.dpp", move_dpp<1>},
      {"mov.dpp8", move_dpp8},
      {"permlane16", permute_row<0>},
      {"permlanex16", permute_row<16>},
      {"permlane16.var", permute_row_by_lane<0>},
      {"permlanex16.var", permute_row_by_lane<16>},
      {"permlane64", swap_halves},
      // What this gives the inactive lanes shows only through `meet_whole_wave`.
      {"set.inactive", copy},
  };
  return rows;
}

} // namespace ravel::llvm_ir
