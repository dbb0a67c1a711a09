#include "harness/campaign/campaign.h"

#include "harness/campaign/triage_queue.h"
#include "harness/workers/interrupt.h"

#include <algorithm>

namespace ravel::harness {
namespace {

/// The fewest cases in a batch. It is enough that a job's round trip to a worker is small beside the cases of the
/// cheapest oracle.
constexpr uint32_t min_batch = 8;
/// A batch of slow cases is handed out in parts that take about this many seconds, so that the workers end together.
constexpr double part_seconds = 0.1;
constexpr double save_interval = 5;
/// Checking pauses once this many results wait to be recorded, or this many failures wait to be examined, so that
/// memory stays bounded.
constexpr uint64_t max_backlog = 4096;
/// Reductions get at least this many seconds after a campaign's time is up, which is enough for a small case.
constexpr double least_reducing_grace = 2;
/// How far, in seconds, checking or triage may get ahead of the other. Beyond it checking earns triage no more time,
/// and in a timed campaign triage waits.
constexpr double max_lead = 2;

struct Arrival {
  Reply reply;
  double seconds;
};

/// One oracle's cases. A case's place is its position among this shard's cases, and `number` turns that into its number
/// in the whole campaign. The shards take whole batches in turn.
struct Stream {
  const Opened* oracle;
  Shard shard;
  uint32_t batch;
  uint64_t recorded;
  uint64_t submitted;
  /// The results that have come back and are not yet recorded, by their cases' places.
  std::map<uint64_t, Arrival> arrived;
  /// The time that its cases have taken, with the part of their triage that counts against its share.
  double spent = 0;
  uint32_t under_way = 0;
  /// Whether this command has given it a batch. Each stream gets one, however short the time.
  bool started = false;

  uint64_t number(uint64_t place) const {
    return (((place / batch * shard.count) + shard.index - 1) * batch) + (place % batch);
  }
  double seconds_per_case() const { return spent / static_cast<double>(std::max<uint64_t>(submitted - under_way, 1)); }
  /// The key by which streams take turns. It is lower for a stream that is further behind its share of the time.
  std::pair<double, uint32_t> turn() const {
    return {(spent + (seconds_per_case() * under_way)) / oracle->info->time_share, under_way};
  }
  /// How many of a batch's remaining cases go into one job. An oracle that checks cases together gets them all.
  uint32_t part_of(uint32_t cases) const {
    if (oracle->batch_size > 1 || seconds_per_case() * cases <= part_seconds)
      return cases;
    return std::max(static_cast<uint32_t>(part_seconds / seconds_per_case()), 1U);
  }
};

class Campaign {
public:
  Campaign(Pool& pool, std::span<const Opened> oracles, const Examiner& examiner, Ledger& ledger, const Path& folder,
           const CampaignLimits& limits, const CampaignEvents& events)
      : pool_(pool), ledger_(ledger), folder_(folder), limits_(limits), events_(events), recorder_(ledger, folder),
        queue_(pool, examiner, recorder_), began_(wall_seconds() - ledger.seconds) {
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
                          counts.target_seconds + counts.harness_seconds});
      counts.idle = done == 0 && cases_left(streams_.back()) == 0;
      for (const uint64_t number : counts.unexamined)
        queue_.add({{&oracle, number}, std::nullopt, ledger.seconds});
    }
  }

  Result<> run() {
    if (std::exchange(ledger_.completed, false))
      ledger_.earlier_seconds = ledger_.seconds;
    if (limits_.seconds) {
      time_up_ = began_ + ledger_.earlier_seconds + *limits_.seconds;
      const double last_start = std::max(*time_up_, wall_seconds());
      stop_reducing_ =
          last_start + std::min(std::max(*limits_.seconds / 10, least_reducing_grace), limits_.grace_seconds);
      pool_.deadline = last_start + limits_.grace_seconds;
    }
    Result<> ended = loop();
    for (const auto& [job, seconds] : pool_.abandon())
      note_if_stuck(job, seconds);
    // These failures came after a case that has no verdict yet, so they are not counted. A later command checks them
    // again.
    for (const Stream& stream : streams_)
      for (const auto& [place, arrival] : stream.arrived)
        if (arrival.reply.outcome.is_fault())
          ledger_.oracles[stream.oracle->label].unfinished.insert(stream.number(place));
    if (const Result<> stopped = queue_.stop(); ended)
      ended = stopped;
    pool_.deadline.reset();
    ledger_.completed = ended && !interrupted();
    const Result<> saved = save();
    return ended ? saved : ended;
  }

private:
  Result<> loop() {
    RAVEL_TRY(save());
    while (!pool_.stopping()) {
      RAVEL_TRY(record_arrivals());
      if (stop_reducing_ && wall_seconds() > *stop_reducing_)
        queue_.stop_reducing();
      RAVEL_TRY(must_triage_wait() ? Result<>() : queue_.advance());
      keep_checking();
      if (wall_seconds() > last_save_ + save_interval || recorder_.has_fresh())
        RAVEL_TRY(save());
      ledger_.seconds = wall_seconds() - began_;
      if (events_.on_progress)
        events_.on_progress(ledger_, queue_.activity());
      if (pool_.pending() == 0)
        break;
      pool_.wait();
    }
    return record_arrivals();
  }

  bool out_of_time() const { return time_up_ && wall_seconds() > *time_up_; }

  /// One step of a reduction can take far longer than a batch, so taking turns would not give checking its half of the
  /// time. A campaign with no time limit does all of both anyway, and ends sooner if its reductions start early.
  bool must_triage_wait() {
    if (!time_up_ || triage_lead_ <= max_lead)
      return false;
    keep_checking();
    return batches_ > 0;
  }

  void note_if_stuck(const Job& job, double seconds) {
    for (const Stream& stream : streams_)
      if (job.task == Job::Task::Fuzz && job.selection == stream.oracle->selection && seconds >= limits_.grace_seconds)
        ledger_.oracles[stream.oracle->label].unfinished.insert(job.first);
  }

  /// Gives each idle worker a batch. Even if none is idle, it submits enough batches for half of the workers, so that
  /// triage cannot starve checking.
  void keep_checking() {
    for (Stream& stream : streams_)
      stream.spent += queue_.take_charge(*stream.oracle);
    triage_lead_ += queue_.take_seconds();
    const uint32_t share = (pool_.jobs() + (triage_lead_ > 0 ? 1 : 0)) / 2;
    while ((batches_ < share || pool_.pending() < pool_.jobs()) && queue_.size() < max_backlog) {
      Stream* next = nullptr;
      for (Stream& stream : streams_)
        if (cases_left(stream) > 0 && stream.arrived.size() < max_backlog && (!stream.started || !out_of_time()) &&
            (next == nullptr || stream.turn() < next->turn()))
          next = &stream;
      if (next == nullptr)
        break;
      submit(*next);
    }
  }

  /// The number of cases in a stream's next batch. It is zero once the stream has reached the limit on cases.
  uint32_t cases_left(const Stream& stream) const {
    const uint64_t first = stream.number(stream.submitted);
    const uint64_t end = std::min(first + stream.batch - (first % stream.batch), limits_.count.value_or(~uint64_t{0}));
    return first < end ? static_cast<uint32_t>(end - first) : 0;
  }

  void submit(Stream& stream) {
    const uint32_t count = stream.part_of(cases_left(stream));
    Job job{.task = Job::Task::Fuzz,
            .selection = stream.oracle->selection,
            .first = stream.number(stream.submitted),
            .count = count,
            .screen = stream.oracle->batch_size > 1};
    const uint64_t end = stream.submitted + count;
    pool_.submit(std::move(job), [this, &stream, place = stream.submitted, end](Reply reply) mutable {
      // A case that timed out is charged at least the whole timeout, since a stall takes no CPU time, and a worker that
      // was stopped reports none.
      stream.spent +=
          std::max(reply.target_seconds + reply.harness_seconds, reply.outcome.timed_out ? pool_.timeout_seconds() : 0);
      triage_lead_ = std::max(triage_lead_ - reply.seconds, -max_lead);
      --stream.under_way;
      stream.arrived.emplace(place, Arrival{std::move(reply), wall_seconds() - began_});
      batches_ -= ++place == end ? 1 : 0;
    });
    stream.submitted = end;
    stream.started = true;
    stream.under_way += count;
    ++batches_;
  }

  /// Records each stream's results in the order of their cases, as far as they have arrived, and queues the failures.
  Result<> record_arrivals() {
    for (Stream& stream : streams_)
      for (; stream.arrived.contains(stream.recorded); ++stream.recorded) {
        auto [reply, seconds] = std::move(stream.arrived.extract(stream.recorded).mapped());
        if (reply.refusal)
          return error("{}: {}", stream.oracle->label, reply.refusal->message);
        const CaseId id{stream.oracle, stream.number(stream.recorded)};
        recorder_.count(id, reply);
        if (reply.outcome.is_fault())
          queue_.add({id, std::move(reply), seconds});
      }
    return {};
  }

  /// Writes the run's state to its folder. A new finding is announced only once the summary on disk lists it.
  Result<> save() {
    last_save_ = wall_seconds();
    ledger_.seconds = last_save_ - began_;
    RAVEL_TRY(recorder_.save_failures());
    RAVEL_TRY(write_ledger(ledger_, folder_));
    for (const Finding& finding : recorder_.take_fresh())
      if (events_.on_finding)
        events_.on_finding(finding);
    return queue_.save();
  }

  Pool& pool_;
  Ledger& ledger_;
  const Path& folder_;
  const CampaignLimits& limits_;
  const CampaignEvents& events_;
  Recorder recorder_;
  TriageQueue queue_;
  std::vector<Stream> streams_;
  /// When the run would have begun, had it never paused.
  double began_;
  std::optional<double> time_up_;
  std::optional<double> stop_reducing_;
  double last_save_ = 0;
  uint32_t batches_ = 0;
  /// How much more of the workers' recent time has gone to triage than to checking.
  double triage_lead_ = 0;
};

} // namespace

Result<> run_campaign(Pool& pool, std::span<const Opened> oracles, const Examiner& examiner, Ledger& ledger,
                      const Path& folder, const CampaignLimits& limits, const CampaignEvents& events) {
  return Campaign(pool, oracles, examiner, ledger, folder, limits, events).run();
}

} // namespace ravel::harness
