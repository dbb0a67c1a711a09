#pragma once

#include "ir/interpreter.h"
#include "ir/path.h"

#include <memory>

namespace ravel::ir {

/// An op that a lane cannot finish alone.
struct Question {
  const Instruction* instruction = nullptr;
  Place place;
  std::array<Cell, 3> operands{};
  /// The type of the result, if there is one.
  Type type = Type::I32;
};

/// Runs one lane at a time, up to where it needs the others.
class LaneRunner {
public:
  enum class State : uint8_t {
    Running,
    /// The lane has a trace, or a `Stop`.
    Ended,
    /// The lane waits for the answer to its `question`.
    Asks,
    /// Under maximal reconvergence, the lane has come to the end of the stretch that `joined` gives. It needs no answer
    /// to go on.
    Joins,
  };

  virtual ~LaneRunner() = default;

  virtual void start(uint32_t lane) = 0;
  virtual State advance() = 0;
  virtual const Question& question() const = 0;
  virtual void answer(Cell result) = 0;
  virtual const Path& path() const = 0;
  virtual Path::Stretch joined() const = 0;
  virtual std::expected<LaneRun, Stop> take_outcome() = 0;
};

/// The runner keeps track of a lane's `Path` only if `joins` is not null. All three arguments must outlive it.
std::unique_ptr<LaneRunner> make_lane_runner(const Case& subject, const RunOptions& options, const Joins* joins);

} // namespace ravel::ir
