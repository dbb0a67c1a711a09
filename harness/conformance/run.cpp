#include "harness/conformance/run.h"

#include "harness/campaign/opened.h"
#include "harness/campaign/shortfalls.h"
#include "harness/conformance/judge.h"
#include "support/hash.h"

#include <algorithm>

namespace ravel::harness::conformance {
namespace {

/// The fewest tests in one job. It is enough that a job's round trip is small beside the cheapest oracle's cases.
constexpr uint32_t min_batch = 16;

class Runner {
public:
  Runner(Pool& pool, const Suite& suite, const RunOptions& options, Results& results)
      : pool_(pool), suite_(suite), options_(options), results_(results),
        judge_(pool, options.list, options.known, options.folder, results.findings), builds_(pool) {
    for (const auto& [name, configuration] : suite)
      for (const auto& [case_name, named] : configuration.cases)
        cases_.push_back(named.get());
    // As a campaign's cases do, these reach the workers by number, and so can be screened in batches.
    pool.set_case_maker([cases = cases_](oracles::Oracle&, const oracles::OracleInfo& info, const ir::Settings& given,
                                         uint64_t number) {
      return oracles::Request{oracles::Input::from_case(cases[number]->subject).value(),
                              with_fallbacks(given, info.settings)};
    });
  }

  Result<> run() {
    for (const auto& [name, configuration] : suite_) {
      const auto opened = probe(pool_, configuration.selection);
      if (pool_.stopping())
        return {};
      if (opened) {
        results_.versions[name] = opened->text;
        RAVEL_LET(build, builds_.digest(configuration.selection));
        results_.builds[name] = build;
        const Selection& selection = configuration.selection;
        const Opened oracle{selection,
                            find_oracle(pool_.registry(), selection.choice.name).value(),
                            name,
                            opened->text,
                            opened->batch_size,
                            opened->release};
        RAVEL_TRY(settle_all(oracle, check_all(name, configuration, oracle.batch_size)));
      } else {
        results_.missing.push_back({name, opened.error().message});
        if (opened.error().broken)
          results_.problems.push_back(name + " does not work");
      }
      first_ += configuration.cases.size();
    }
    return {};
  }

private:
  void report(const std::string& name, size_t done) const {
    if (options_.on_progress)
      options_.on_progress(fmt::format("{} of {} tests; now {}", first_ + done, cases_.size(), name));
  }

  std::vector<Reply> check_all(const std::string& name, const Configuration& configuration, uint32_t batch_size) {
    std::vector<Reply> replies(configuration.cases.size());
    size_t done = 0;
    const size_t batch = std::max(batch_size, min_batch);
    for (size_t start = 0; start < replies.size(); start += batch)
      pool_.submit({.task = Job::Task::Fuzz,
                    .selection = configuration.selection,
                    .first = first_ + start,
                    .count = static_cast<uint32_t>(std::min(batch, replies.size() - start)),
                    .screen = batch_size > 1},
                   [&replies, &done, place = start](Reply reply) mutable {
                     replies[place++] = std::move(reply);
                     ++done;
                   });
    while (pool_.pending() > 0 && !pool_.stopping()) {
      pool_.wait();
      report(name, done);
    }
    pool_.abandon();
    return replies;
  }

  Result<> settle_all(const Opened& oracle, std::vector<Reply> replies) {
    const std::string& name = oracle.label;
    for (size_t n = 0; n < replies.size() && !pool_.stopping(); ++n) {
      const NamedCase& named = *cases_[first_ + n];
      Reply& reply = replies[n];
      if (reply.broken)
        return error("{}: {}", name, reply.refusal->message);
      InputFile input = InputFile::of(named.subject);
      TestResult test{.case_name = named.name,
                      .configuration = name,
                      .digest = fmt::format("{:016x}", hash_text(input.bytes)),
                      .seconds = reply.target_seconds + reply.harness_seconds};
      RAVEL_TRY(judge_.settle(test, named, oracle.failure(std::move(input), std::move(reply.outcome))));
      if (!pool_.stopping())
        results_.tests.push_back(std::move(test));
      report(name, replies.size());
    }
    return {};
  }

  Pool& pool_;
  const Suite& suite_;
  const RunOptions& options_;
  Results& results_;
  Judge judge_;
  Builds builds_;
  /// The case of every test, in the suite's order.
  std::vector<const NamedCase*> cases_;
  /// The number of the current configuration's first test.
  size_t first_ = 0;
};

} // namespace

Result<> run_suite(Pool& pool, const Suite& suite, const RunOptions& options, Results& results) {
  RAVEL_TRY(Runner(pool, suite, options, results).run());
  results.completed = !pool.stopping();
  return {};
}

std::vector<std::string> shortfalls(const Results& results, LeastDecided least) {
  struct Group {
    Counts counts;
    std::map<std::string, uint64_t> reasons;
  };
  std::map<std::string, Group> tried_by_configuration;
  std::map<std::string, Group> all_by_oracle;
  for (const TestResult& test : results.tests) {
    const auto add_to = [&](Group& group) {
      ++group.counts[test.status];
      if (!test.outcome.passed() && !test.outcome.failed())
        ++group.reasons[test.outcome.message];
    };
    add_to(all_by_oracle[test.oracle()]);
    if (test.status != Status::Skipped)
      add_to(tried_by_configuration[test.configuration]);
  }

  std::vector<std::string> found;
  if (results.counts().decided() == 0)
    found.emplace_back("no test was decided");
  const auto demand = [&](const std::string& who, const Group& group, uint32_t percent) {
    if (group.counts.decided() * 100 < group.counts.total() * percent)
      found.push_back(fmt::format("{} decided {} of {} tests, under {}%{}", who, group.counts.decided(),
                                  group.counts.total(), percent, main_reasons(group.reasons)));
  };
  for (const auto& [configuration, group] : tried_by_configuration)
    demand(configuration, group, least.of_tried);
  for (const auto& [oracle, group] : all_by_oracle)
    if (group.counts[Status::Skipped] > 0)
      demand(oracle + ", counting its skips,", group, least.of_all);
  return found;
}

} // namespace ravel::harness::conformance
