#pragma once

#include "ir/case.h"

namespace ravel::fuzzers {

/// Which lanes are together each time that a block runs.
enum class Company : uint8_t {
  /// The rules leave that open.
  Open,
  /// Some of a wave, which only maximal reconvergence lets meet.
  Some,
  Wave,
  Group,
};

/// A block that some lane runs.
struct MeetingPlace {
  ir::FunctionId function{};
  ir::BlockId block{};
  Company company = Company::Open;
  /// The most times that one lane runs it.
  uint32_t visits = 0;
  /// Whether some lanes get there by other blocks than the rest.
  bool after_parting = false;
};

/// Nothing if the case is invalid.
std::optional<std::vector<MeetingPlace>> find_meeting_places(const ir::Case& subject, uint64_t step_budget);

} // namespace ravel::fuzzers
