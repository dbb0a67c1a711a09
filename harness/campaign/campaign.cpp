#include "harness/campaign/campaign.h"

#include "harness/findings/confirm.h"
#include "harness/workers/interrupt.h"

#include <algorithm>

namespace ravel::harness {
namespace {

/// Enough that a job's round trip is small beside the cheapest oracle's cases.
constexpr uint32_t min_batch = 8;
constexpr double save_interval = 5;
/// A stream waits once this many of its cases are checked but not recorded, so memory stays bounded.
constexpr uint64_t max_backlog = 4096;

struct Arrival {
  Reply reply;
  double seconds;
};

/// One oracle's cases. Places count them within the shard, which takes whole batches in turn.
struct Stream {
  const Opened* oracle;
  Shard shard;
  uint32_t batch;
  uint64_t recorded;
  uint64_t submitted;
  /// By place.
  std::map<uint64_t, Arrival> arrived;
  /// The time that its cases have taken, with their triage.
  double spent = 0;
  uint32_t under_way = 0;
  /// Whether this command has given it a batch. Each stream gets one, however short the time.
  bool started = false;

  uint64_t number(uint64_t place) const {
    return (((place / batch * shard.count) + shard.index - 1) * batch) + (place % batch);
  }
  /// Lower for a stream that is further behind its share of the time.
  std::pair<double, uint32_t> turn() const {
    const double per_case = spent / static_cast<double>(std::max<uint64_t>(submitted - under_way, 1));
    return {(spent + (per_case * under_way)) / oracle->info->time_share, under_way};
  }
};

class Campaign {
public:
  Campaign(Pool& pool, std::span<const Opened> oracles, Examiner::Options examining, Ledger& ledger, const Path& folder,
           const CampaignLimits& limits, const CampaignEvents& events)
      : pool_(pool), ledger_(ledger), folder_(folder), limits_(limits), events_(events),
        reserved_(std::max(pool.jobs() / 2, 1U)), examiner_(pool, for_campaign(std::move(examining))),
        recorder_(pool, examiner_, ledger, folder), began_(wall_seconds() - ledger.seconds) {
    for (const Opened& oracle : oracles) {
      OracleLedger& counts = ledger.oracles[oracle.label];
      counts.version = oracle.version;
      const uint64_t done = counts.tally.total();
      streams_.push_back({&oracle,
                          ledger.shard,
                          std::max(oracle.batch_size, min_batch),
                          done,
                          done,
                          {},
                          counts.target_seconds + counts.harness_seconds + counts.triage_seconds});
      counts.idle = done == 0 && cases_left(streams_.back()) == 0;
    }
    recorder_.on_finding = [this](const Finding& finding) { unannounced_.push_back(finding); };
  }

  Result<> run() {
    if (std::exchange(ledger_.completed, false))
      ledger_.earlier_seconds = ledger_.seconds;
    if (limits_.seconds) {
      time_up_ = began_ + ledger_.earlier_seconds + *limits_.seconds;
      pool_.deadline = std::max(*time_up_, wall_seconds()) + limits_.grace_seconds;
    }
    pool_.meanwhile = [this] { keep_going(pool_.jobs() - reserved_); };
    pool_.on_abandon = [this](const Job& job, double seconds) { note_if_stuck(job, seconds); };
    const Result<> ended = loop();
    pool_.abandon();
    pool_.meanwhile = {};
    pool_.on_abandon = {};
    for (Stream& stream : streams_)
      for (auto& [place, arrival] : stream.arrived)
        recorder_.leave(*stream.oracle, stream.number(place), std::move(arrival.reply));
    pool_.deadline.reset();
    ledger_.completed = ended && !interrupted();
    const Result<> saved = save();
    return ended ? saved : ended;
  }

private:
  Examiner::Options for_campaign(Examiner::Options examining) {
    examining.frugal = true;
    examining.width = [this] { return std::max(reserved_, pool_.jobs() - batches_); };
    return examining;
  }

  Result<> loop() {
    RAVEL_TRY(save());
    while (!pool_.stopping()) {
      keep_going(pool_.jobs());
      RAVEL_LET(recorded, record_arrivals());
      if (!recorded && pool_.pending() == 0)
        break;
      if (!recorded)
        pool_.wait();
      if (wall_seconds() > last_save_ + save_interval)
        RAVEL_TRY(save());
    }
    return {};
  }

  bool out_of_time() const { return time_up_ && wall_seconds() > *time_up_; }

  void note_if_stuck(const Job& job, double seconds) {
    for (const Stream& stream : streams_)
      if (job.task == Job::Task::Fuzz && job.selection == stream.oracle->selection && seconds >= limits_.grace_seconds)
        ledger_.oracles[stream.oracle->label].unfinished.insert(job.first);
  }

  /// Keeps up to `workers` batches under way.
  void keep_going(uint32_t workers) {
    while (batches_ < workers && !pool_.stopping()) {
      Stream* next = nullptr;
      for (Stream& stream : streams_)
        if (cases_left(stream) > 0 && stream.arrived.size() < max_backlog && (!stream.started || !out_of_time()) &&
            (next == nullptr || stream.turn() < next->turn()))
          next = &stream;
      if (next == nullptr)
        break;
      submit(*next);
    }
    ledger_.seconds = wall_seconds() - began_;
    if (events_.on_progress)
      events_.on_progress(ledger_, activity_);
  }

  /// In its next batch.
  uint32_t cases_left(const Stream& stream) const {
    const uint64_t first = stream.number(stream.submitted);
    const uint64_t end = std::min(first + stream.batch - (first % stream.batch), limits_.count.value_or(~uint64_t{0}));
    return first < end ? static_cast<uint32_t>(end - first) : 0;
  }

  void submit(Stream& stream) {
    const uint32_t count = cases_left(stream);
    Job job{.task = Job::Task::Fuzz,
            .selection = stream.oracle->selection,
            .first = stream.number(stream.submitted),
            .count = count,
            .screen = stream.oracle->batch_size > 1};
    const uint64_t end = stream.submitted + count;
    pool_.submit(std::move(job), [this, &stream, place = stream.submitted, end](Reply reply) mutable {
      // A stall takes no CPU time, and a worker that was stopped reports none.
      stream.spent +=
          std::max(reply.target_seconds + reply.harness_seconds, reply.outcome.timed_out ? pool_.timeout_seconds() : 0);
      --stream.under_way;
      stream.arrived.emplace(place, Arrival{std::move(reply), wall_seconds() - began_});
      batches_ -= ++place == end ? 1 : 0;
    });
    stream.submitted = end;
    stream.started = true;
    stream.under_way += count;
    ++batches_;
  }

  /// Records what is next in order, and at most one failure of each stream, so that the streams take turns at triage.
  Result<bool> record_arrivals() {
    bool any = false;
    for (Stream& stream : streams_)
      for (bool failed = false; !failed && stream.arrived.contains(stream.recorded) && !pool_.stopping();) {
        Arrival arrival = std::move(stream.arrived.extract(stream.recorded).mapped());
        failed = is_fault(arrival.reply.outcome);
        activity_ =
            failed ? fmt::format("reducing {} case {}", stream.oracle->label, stream.number(stream.recorded)) : "";
        const double began = wall_seconds();
        RAVEL_LET(counted, recorder_.record(*stream.oracle, stream.number(stream.recorded), std::move(arrival.reply),
                                            arrival.seconds));
        stream.spent += (wall_seconds() - began) * reserved_;
        stream.recorded += counted ? 1 : 0;
        activity_.clear();
        any = true;
        RAVEL_TRY(announce());
      }
    return any;
  }

  Result<> announce() {
    if (unannounced_.empty())
      return {};
    RAVEL_TRY(save());
    for (const Finding& finding : std::exchange(unannounced_, {}))
      if (events_.on_finding)
        events_.on_finding(finding);
    return {};
  }

  Result<> save() {
    last_save_ = wall_seconds();
    ledger_.seconds = last_save_ - began_;
    return write_ledger(ledger_, folder_);
  }

  Pool& pool_;
  Ledger& ledger_;
  const Path& folder_;
  const CampaignLimits& limits_;
  const CampaignEvents& events_;
  /// How many workers a failure gets while there are other cases to check.
  uint32_t reserved_;
  Examiner examiner_;
  Recorder recorder_;
  std::vector<Stream> streams_;
  /// When the run would have begun, had it never paused.
  double began_;
  std::optional<double> time_up_;
  double last_save_ = 0;
  uint32_t batches_ = 0;
  std::string activity_;
  std::vector<Finding> unannounced_;
};

} // namespace

Result<> run_campaign(Pool& pool, std::span<const Opened> oracles, Examiner::Options examining, Ledger& ledger,
                      const Path& folder, const CampaignLimits& limits, const CampaignEvents& events) {
  return Campaign(pool, oracles, std::move(examining), ledger, folder, limits, events).run();
}

} // namespace ravel::harness
