#include "harness/campaign/opened.h"

#include "ir/oracle_choice.h"
#include "ir/parse.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

oracles::OrUnavailable<Reply> opened(Reply reply) {
  if (reply.refusal)
    return std::unexpected(oracles::Unavailable(*reply.refusal, reply.broken));
  if (!reply.outcome.passed())
    return oracles::broken({"it could not be opened: " + reply.outcome.message});
  return reply;
}

} // namespace

Failure Opened::failure(InputFile input, oracles::Outcome outcome) const {
  return {.selection = {{selection.choice.name,
                         oracles::without_empty(with_fallbacks(selection.choice.settings, info->settings))},
                        selection.tools},
          .version = version,
          .input = std::move(input),
          .outcome = std::move(outcome),
          .release = release};
}

Opening open_oracles(Workers& workers, std::span<const Selection> selections) {
  std::vector<Job> probes;
  for (const Selection& selection : selections)
    probes.push_back({.task = Job::Task::Probe, .selection = selection});
  const std::vector<Reply> replies = workers.run_all(std::move(probes));

  Opening opening;
  for (size_t n = 0; n < selections.size(); ++n) {
    const ir::OracleChoice& choice = selections[n].choice;
    const auto same_oracle = [&](const Selection& other) { return other.choice.name == choice.name; };
    std::string label = std::ranges::count_if(selections, same_oracle) > 1 ? to_string(choice) : choice.name;
    if (const auto reply = opened(replies[n]))
      opening.present.push_back({selections[n], find_oracle(workers.registry(), choice.name).value(), std::move(label),
                                 reply->text, reply->batch_size, reply->release});
    else
      opening.missing.push_back({std::move(label), reply.error().message, reply.error().broken});
  }
  return opening;
}

std::vector<std::string> lacking_values(Pool& pool, const Opened& oracle) {
  return split(pool.run({.task = Job::Task::Survey, .selection = oracle.selection}).text, '\n');
}

oracles::OrUnavailable<Reply> probe(Pool& pool, const Selection& selection) {
  return opened(pool.run({.task = Job::Task::Probe,
                          .selection = selection,
                          .input = {.bytes = std::string(ir::simplest_case)},
                          .admit = true}));
}

} // namespace ravel::harness
