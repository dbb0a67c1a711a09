#include "harness/findings/shrink.h"

#include "harness/findings/confirm.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

namespace ravel::harness {
namespace {

using oracles::Outcome;
using oracles::SettingSpec;
using reducers::Answer;
using reducers::Reduction;

/// The share of the time limit that each candidate gets when a timeout is reduced, since one that still times out costs
/// its whole limit. The result is confirmed with the full limit.
constexpr double timeout_time_factor = 0.1;
/// For any other failure, a candidate may take this many times as long as the original. It is smaller, so one that
/// takes longer has begun to hang.
constexpr double most_slowdown = 40;

/// Simpler settings to try: first every choice at its simplest value, and then one change at a time.
std::vector<ir::Settings> simpler_settings(const ir::Settings& settings, std::span<const SettingSpec> specs) {
  std::vector<ir::Settings> simpler{settings};
  for (const SettingSpec& spec : specs)
    if (spec.type == SettingSpec::Type::Choice && settings.contains(spec.name))
      simpler[0][spec.name] = spec.values[0];
  std::erase(simpler, settings);
  for (const SettingSpec& spec : specs) {
    const auto used = settings.find(spec.name);
    if (used == settings.end())
      continue;
    if (spec.type == SettingSpec::Type::Choice)
      for (auto value = spec.values.begin(); value != spec.values.end() && *value != used->second; ++value)
        simpler.emplace_back(settings)[spec.name] = *value;
    const std::vector<std::string> items = oracles::list_items(used->second);
    // A list loses halves, then shorter runs, down to single items. It is never emptied, since that would mean the
    // oracle's default list.
    for (size_t run = items.size() / 2; spec.type == SettingSpec::Type::List && run > 0; run /= 2)
      for (size_t end = items.size(); end >= run; end -= run) {
        std::vector<std::string> fewer = items;
        fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(end - run), fewer.begin() + static_cast<ptrdiff_t>(end));
        simpler.emplace_back(settings)[spec.name] = join(fewer, ",");
      }
  }
  return simpler;
}

size_t weight(const ir::Case& subject) { return block_count(subject.program) + instruction_count(subject.program); }

/// Finding the blame can cost ten compilations, where seeing the failure costs one. So candidates are first judged only
/// by how the failure shows, and the blame is checked each time that the case has halved, and at the end. If the blame
/// has changed (`slipped_`), the reduction goes back to the last case checked, and from there asks for every
/// candidate's blame.
class Shrinker {
public:
  Shrinker(Workers& workers, const Failure& original, const ShrinkOptions& options)
      : workers_(workers), original_(original), options_(options), lane_(original.outcome.lane) {}

  Reduction run(ir::Case subject) {
    checked_ = std::move(subject);
    checked_.oracle = original_.selection.choice;
    if (original_.outcome.timed_out) {
      time_factor_ = timeout_time_factor;
    } else {
      const double began = wall_seconds();
      shown_ = workers_.run(job(checked_, false)).outcome;
      time_factor_ =
          std::clamp(most_slowdown * (wall_seconds() - began) / workers_.timeout_seconds(), timeout_time_factor, 1.0);
    }
    uint32_t tries = 0;
    if (shown_.failed() && triage::symptom(shown_) != triage::symptom(original_.outcome)) {
      Reduction hasty = reduce(false);
      if (!slipped_ && check(hasty.reduced))
        return hasty;
      if (workers_.stopping())
        return {.reduced = checked_, .tries = hasty.tries, .finished = false};
      tries = hasty.tries;
      slipped_ = false;
    }
    Reduction careful = reduce(true);
    careful.tries += tries;
    return careful;
  }

private:
  Reduction reduce(bool blamed) {
    const auto& specs = find_oracle(workers_.registry(), original_.selection.choice.name).value()->settings;
    const auto on_progress = [&](const ir::Case& best) {
      if (!blamed && 2 * weight(best) <= weight(checked_))
        slipped_ = !check(best);
      if (options_.on_progress)
        options_.on_progress(best);
    };
    return reducers::reduce(
        checked_, [&](std::span<const ir::Case> candidates) { return ask(candidates, blamed); },
        {.width = options_.width,
         .lane = lane_,
         .simpler_settings = [&](const ir::Settings& settings) { return simpler_settings(settings, specs); },
         .on_progress = on_progress,
         .max_work = options_.max_work});
  }

  bool check(const ir::Case& candidate) {
    const Answer answer = ask({&candidate, 1}, true)[0];
    if (answer.kind != Answer::Kind::Interesting)
      return false;
    checked_ = candidate;
    lane_ = answer.lane;
    return true;
  }

  Job job(const ir::Case& candidate, bool blamed) const {
    Job made = replay(with_case(original_, candidate));
    made.blame = blamed ? oracles::Blame::Find : oracles::Blame::Skip;
    // A blame that the failure does not show by itself takes many runs to find, so such a job gets the full time limit.
    made.time_factor = blamed && shown_.failed() && shown_.blame != original_.outcome.blame ? 1 : time_factor_;
    return made;
  }

  std::vector<Answer> ask(std::span<const ir::Case> candidates, bool blamed) const {
    if (slipped_)
      return {candidates.size(), {Answer::Kind::Stop}};
    std::vector<Job> jobs;
    for (const ir::Case& candidate : candidates)
      jobs.push_back(job(candidate, blamed));
    const std::vector<Reply> replies = workers_.run_all(std::move(jobs));
    std::vector<Answer> answers;
    answers.reserve(candidates.size());
    for (size_t n = 0; n < candidates.size(); ++n)
      answers.push_back({judge(candidates[n], replies[n], blamed), replies[n].outcome.lane});
    return answers;
  }

  Answer::Kind judge(const ir::Case& candidate, const Reply& reply, bool blamed) const {
    if (workers_.stopping())
      return Answer::Kind::Stop;
    if (reply.refusal || !triage::fails_alike(blamed ? original_.outcome : shown_, reply.outcome))
      return !reply.refusal && reply.outcome.passed() ? Answer::Kind::Passes : Answer::Kind::Other;
    return !options_.accepts || options_.accepts(with_case(original_, candidate)) ? Answer::Kind::Interesting
                                                                                  : Answer::Kind::Other;
  }

  Workers& workers_;
  const Failure& original_;
  const ShrinkOptions& options_;
  /// The original's failure as it shows, with no search for its blame.
  Outcome shown_;
  /// The smallest case that is known to have the original's blame, and a lane of it that goes wrong.
  ir::Case checked_;
  std::optional<uint32_t> lane_;
  double time_factor_ = 1;
  bool slipped_ = false;
};

} // namespace

Failure with_case(Failure original, const ir::Case& subject) {
  original.input = InputFile::of(subject);
  original.selection.choice = *subject.oracle;
  return original;
}

Reduction shrink(Workers& workers, const Failure& original, ir::Case subject, const ShrinkOptions& options) {
  return Shrinker(workers, original, options).run(std::move(subject));
}

} // namespace ravel::harness
