#pragma once

#include "ir/lane_runner.h"

namespace ravel::ir {

/// The lanes that have come to one wave op together: for each lane of the wave, its question, or null if it is not
/// there. All the questions are about the same instruction.
using Meeting = std::vector<const Question*>;

/// What an exact wave op gives to each lane that is there. A `Stop` has the lane's number within the wave.
std::expected<std::vector<Cell>, Stop> run_wave_op(const Meeting& meeting);

} // namespace ravel::ir
