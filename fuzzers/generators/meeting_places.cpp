#include "fuzzers/generators/meeting_places.h"

#include "ir/interpreter.h"
#include "support/hash.h"

namespace ravel::fuzzers {
namespace {

/// Compares, for each block, the paths on which each lane has come to it with those of the lane before.
class PathRecorder final : public ir::Observer {
public:
  explicit PathRecorder(const ir::Case& subject) : launch_(subject.launch) {
    for (const ir::FunctionId function : subject.program.functions.ids()) {
      first_blocks_.add(blocks_.size());
      for (const ir::BlockId block : subject.program.functions[function].blocks.ids())
        blocks_.push_back({{function, block, Company::Group}});
    }
  }

  void on_lane(uint32_t lane) override {
    end_lane();
    lane_ = lane;
    history_ = 0;
  }

  void on_path(ir::FunctionId function, ir::BlockId block, std::optional<uint64_t> path) override {
    const size_t number = first_blocks_[function] + index(block);
    Record& record = blocks_[number];
    history_ = hash_combine(history_, number);
    record.now = {hash_combine(record.now.paths, path.value_or(0)), history_, record.now.visits + 1};
    if (!path)
      record.place.company = Company::Open;
  }

  std::vector<MeetingPlace> places() {
    end_lane();
    std::vector<MeetingPlace> found;
    for (const Record& record : blocks_)
      if (record.place.visits != 0)
        found.push_back(record.place);
    return found;
  }

private:
  struct Visits {
    uint64_t paths = 0;
    uint64_t history = 0;
    uint32_t visits = 0;
  };
  struct Record {
    MeetingPlace place;
    Visits before;
    Visits now;
  };

  void end_lane() {
    const uint32_t member = lane_ % launch_.lanes_per_group();
    const bool starts_wave = launch_.wave_size != 0 && member % launch_.wave_size == 0;
    for (auto& [place, before, now] : blocks_) {
      if (member != 0 && now.paths != before.paths)
        place.company = std::min(place.company, starts_wave ? Company::Wave : Company::Some);
      place.after_parting |= member != 0 && now.history != before.history;
      place.visits = std::max(place.visits, now.visits);
      before = std::exchange(now, {});
    }
  }

  const ir::Launch& launch_;
  IndexVector<ir::FunctionId, size_t> first_blocks_;
  std::vector<Record> blocks_;
  uint32_t lane_ = 0;
  /// A hash of all the blocks that the lane has entered.
  uint64_t history_ = 0;
};

} // namespace

std::optional<std::vector<MeetingPlace>> find_meeting_places(const ir::Case& subject, uint64_t step_budget) {
  PathRecorder recorder(subject);
  if (!ir::run(subject, {.step_budget = step_budget, .observer = &recorder, .follows_paths = true}))
    return std::nullopt;
  return recorder.places();
}

} // namespace ravel::fuzzers
