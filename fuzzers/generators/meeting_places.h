#pragma once

#include "ir/case.h"

namespace ravel::fuzzers {

/// Which lanes are together each time that a block runs.
enum class Company : uint8_t {
  /// The rules leave open which lanes are together.
  Open,
  /// Only some lanes of a wave are together. They may meet only under maximal reconvergence.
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
  /// Whether lanes have taken different paths to get to the block.
  bool after_parting = false;
};

/// Runs a case, and lists the blocks that its lanes run. Returns nothing if the case is invalid.
std::optional<std::vector<MeetingPlace>> find_meeting_places(const ir::Case& subject, uint64_t step_budget);

} // namespace ravel::fuzzers
