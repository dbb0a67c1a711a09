#include "ir/interpreter.h"

#include "ir/group_run.h"
#include "ir/lane_runner.h"

#include <fmt/core.h>

namespace ravel::ir {
namespace {

/// Runs the lanes of a case in any order. If they interact, it keeps the run of the last group that was asked about.
class Lanes {
public:
  Lanes(const Case& subject, const RunOptions& options)
      : subject_(subject), options_(options), interact_(lanes_interact(subject.program)) {
    if (options.follows_paths || (interact_ && lanes_meet(subject.program)))
      joins_ = find_joins(subject.program);
    alone_ = make_lane_runner(subject, options, options.follows_paths ? &joins_ : nullptr);
  }

  std::expected<LaneRun, Stop> run(uint32_t lane) {
    if (!interact_)
      return run_alone(lane, {});
    const uint32_t size = subject_.launch.lanes_per_group();
    if (group_ != lane / size) {
      auto together = run_group(subject_, lane / size, options_.step_budget, joins_.empty() ? nullptr : &joins_);
      if (!together)
        return std::unexpected(together.error());
      group_ = lane / size;
      members_ = *std::move(together);
    }
    Member& member = members_[lane % size];
    if (options_.observer == nullptr)
      return std::move(member.run);
    return run_alone(lane, member.answers);
  }

private:
  std::expected<LaneRun, Stop> run_alone(uint32_t lane, std::span<const Answer> answers) {
    alone_->start(lane);
    for (LaneRunner::State state{}; (state = alone_->advance()) != LaneRunner::State::Ended;) {
      if (state != LaneRunner::State::Asks)
        continue;
      // An observer that changes values can lead the lane away from its group.
      if (answers.empty() || answers[0].instruction != alone_->question().instruction)
        return std::unexpected(Stop{Stop::Reason::PartedGroup, lane, alone_->question().place});
      alone_->answer(answers[0].result);
      answers = answers.subspan(1);
    }
    return alone_->take_outcome();
  }

  const Case& subject_;
  const RunOptions& options_;
  const bool interact_;
  Joins joins_;
  std::unique_ptr<LaneRunner> alone_;
  std::optional<uint32_t> group_;
  std::vector<Member> members_;
};

} // namespace

Violation to_violation(const Stop& stop) {
  constexpr std::string_view reasons[] = {
      "reaches 'unreachable'",
      "does not finish within its step budget",
      "passes the limit on a trace's length",
      "passes the limit on call depth",
      "uses poison where it needs a value; docs/case-format.md says where",
      "leaves the bounds of a memory, or makes an access that is not aligned as it says",
      "computes a float that has no one answer; docs/case-format.md has the rules",
      "comes to an exact wave op without the rest of its wave; docs/waves.md says where lanes are together",
      "waits for its whole group where the group is not together; docs/waves.md says where it is",
      "meets other lanes in a case of a switch, or an indirect call, that leaves open which lanes are together",
      "reads a lane that does not meet it there",
      "names another lane in 'read_lane' than the rest of its wave does",
      "races with another lane on a word of shared memory; put a 'barrier' between them",
      "reads a word of shared memory that nothing has written"};
  return {stop.place, fmt::format("lane {} {}", stop.lane, reasons[static_cast<size_t>(stop.reason)])};
}

std::expected<LaneRun, Stop> run_lane(const Case& subject, uint32_t lane, const RunOptions& options) {
  return Lanes(subject, options).run(lane);
}

std::expected<Run, Stop> run(const Case& subject, const RunOptions& options) {
  Lanes lanes(subject, options);
  Run all;
  for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane) {
    auto finished = lanes.run(lane);
    if (!finished)
      return std::unexpected(finished.error());
    all.traces.push_back(std::move(finished->trace));
    all.steps.push_back(finished->steps);
  }
  return all;
}

} // namespace ravel::ir
