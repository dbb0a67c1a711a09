#include "ir/group_run.h"

#include "ir/lane_runner.h"
#include "ir/shared_words.h"
#include "ir/wave_ops.h"
#include "support/assert.h"
#include "support/result.h"

namespace ravel::ir {
namespace {

using State = LaneRunner::State;
using Progress = std::expected<void, Stop>;

class Group {
public:
  Group(const Case& subject, uint32_t group, uint64_t step_budget, const Joins* joins)
      : subject_(subject), options_{step_budget}, size_(subject.launch.lanes_per_group()), first_(group * size_),
        wave_size_(subject.launch.wave_size == 0 ? size_ : subject.launch.wave_size), shared_(subject.program.shared),
        states_(size_, State::Running), members_(size_) {
    for (uint32_t lane = 0; lane < size_; ++lane)
      lanes_.emplace_back(make_lane_runner(subject, options_, joins))->start(first_ + lane);
  }

  std::expected<std::vector<Member>, Stop> run() {
    while (true) {
      for (uint32_t lane = 0; lane < size_; ++lane)
        RAVEL_TRY(advance(lane));
      if (std::ranges::count(states_, State::Ended) == size_)
        return std::move(members_);
      RAVEL_TRY(release());
    }
  }

private:
  /// Runs a lane until it has to wait.
  Progress advance(uint32_t lane) {
    while (states_[lane] == State::Running) {
      states_[lane] = lanes_[lane]->advance();
      if (states_[lane] == State::Ended) {
        RAVEL_LET(finished, lanes_[lane]->take_outcome());
        members_[lane].run = std::move(finished);
      } else if (asks(lane, Effect::ReadsShared) || asks(lane, Effect::WritesShared)) {
        const auto result = shared_.access(lane, question(lane));
        if (!result)
          return stop(lane, result.error());
        answer(lane, *result);
      } else if (states_[lane] == State::Asks && !lanes_[lane]->path().key()) {
        return stop(lane, Stop::Reason::OpenMeeting);
      }
    }
    return {};
  }

  /// Called when every lane waits or has ended. It lets at least one lane go on.
  Progress release() {
    if (subject_.program.reconvergence == Reconvergence::Merges)
      RAVEL_TRY(expect_whole_group());
    for (uint32_t start = 0; start < size_; start += wave_size_) {
      const uint32_t end = std::min(start + wave_size_, size_);
      release_joins(start, end);
      for (uint32_t lane = start; lane < end; ++lane)
        if (asks(lane, Effect::MeetsWave))
          RAVEL_TRY(meet(lane, start, end));
    }
    if (std::ranges::count(states_, State::Running) != 0)
      return {};
    RAVEL_TRY(expect_whole_group());
    shared_.pass_barrier();
    for (uint32_t lane = 0; lane < size_; ++lane)
      answer(lane, {});
    return {};
  }

  /// Lanes leave a join once no lane of their wave is still on its way there. So those that are together always come to
  /// their next wave op in the same round.
  void release_joins(uint32_t start, uint32_t end) {
    std::optional<Path::Stretch> known;
    bool awaited = false;
    for (uint32_t lane = start; lane < end; ++lane) {
      if (states_[lane] != State::Joins)
        continue;
      if (const Path::Stretch stretch = lanes_[lane]->joined(); std::exchange(known, stretch) != stretch) {
        awaited = false;
        for (uint32_t other = start; other < end && !awaited; ++other)
          awaited = states_[other] != State::Ended && lanes_[other]->path().is_within(stretch);
      }
      if (!awaited)
        states_[lane] = State::Running;
    }
  }

  Progress meet(uint32_t leader, uint32_t start, uint32_t end) {
    Meeting meeting(wave_size_);
    for (uint32_t lane = start; lane < end; ++lane) {
      if (together(leader, lane))
        meeting[lane - start] = &question(lane);
      else if (subject_.program.reconvergence != Reconvergence::Maximal)
        return stop(leader, Stop::Reason::PartedWave);
    }
    const auto results = run_wave_op(meeting);
    if (!results)
      return stop(start + results.error().lane, results.error().reason);
    for (uint32_t lane = start; lane < end; ++lane)
      if (meeting[lane - start] != nullptr)
        answer(lane, (*results)[lane - start]);
    return {};
  }

  Progress expect_whole_group() const {
    const auto leader = static_cast<uint32_t>(std::ranges::find(states_, State::Asks) - states_.begin());
    RAVEL_ASSERT(leader < size_);
    for (uint32_t lane = 0; lane < size_; ++lane)
      if (!together(leader, lane))
        return stop(leader, Stop::Reason::PartedGroup);
    return {};
  }

  bool together(uint32_t leader, uint32_t lane) const {
    return states_[lane] == State::Asks && question(lane).instruction == question(leader).instruction &&
           lanes_[lane]->path().key() == lanes_[leader]->path().key();
  }

  const Question& question(uint32_t lane) const { return lanes_[lane]->question(); }

  bool asks(uint32_t lane, Effect effect) const {
    return states_[lane] == State::Asks && info(question(lane).instruction->op).effect == effect;
  }

  void answer(uint32_t lane, Cell result) {
    members_[lane].answers.push_back({question(lane).instruction, result});
    lanes_[lane]->answer(result);
    states_[lane] = State::Running;
  }

  std::unexpected<Stop> stop(uint32_t lane, Stop::Reason reason) const {
    return std::unexpected(Stop{reason, first_ + lane, question(lane).place});
  }

  const Case& subject_;
  const RunOptions options_;
  const uint32_t size_;
  const uint32_t first_;
  const uint32_t wave_size_;
  SharedWords shared_;
  std::vector<std::unique_ptr<LaneRunner>> lanes_;
  std::vector<State> states_;
  std::vector<Member> members_;
};

} // namespace

std::expected<std::vector<Member>, Stop> run_group(const Case& subject, uint32_t group, uint64_t step_budget,
                                                   const Joins* joins) {
  return Group(subject, group, step_budget, joins).run();
}

} // namespace ravel::ir
