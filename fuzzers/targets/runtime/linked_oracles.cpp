#include "fuzzers/targets/runtime/linked_oracles.h"

namespace ravel::fuzzers {
namespace {

/// The time limit for an attempt that is expected to hang.
constexpr double hang_seconds = 2;

} // namespace

LinkedOracles::LinkedOracles(std::vector<oracles::OracleInfo> infos) : infos_(std::move(infos)) {
  for (const oracles::OracleInfo& each : infos_)
    opened_.push_back(each.open({}).value());
}

oracles::Cured LinkedOracles::check_here(const triage::Attempt& attempt, oracles::Blame blame, Cures cures) const {
  const oracles::OracleInfo& named = *find_oracle(infos_, attempt.choice.name).value();
  auto input = oracles::Input::from_file(attempt.input);
  if (!input)
    return {oracles::undecided(input.error().message)};
  return check_cured(*opened_[&named - infos_.data()], named,
                     {*std::move(input), with_fallbacks(attempt.choice.settings, named.settings)}, attempt.cures, blame,
                     cures == Cures::Optional || attempt.cures.empty());
}

ChildCheck LinkedOracles::check_apart(const triage::Attempt& attempt, oracles::Blame blame, Cures cures) {
  const auto check = [&] { return check_here(attempt, blame, cures); };
  if (attempt.hangs)
    return in_child(check, hang_seconds);
  if (!deadline_)
    return in_child(check, std::nullopt);
  if (const double left = *deadline_ - wall_seconds(); left > 0)
    if (ChildCheck checked = in_child(check, left); !checked.died || !checked.answer.outcome.timed_out)
      return checked;
  ran_out_of_time_ = true;
  return {{oracles::undecided("the time for one input has run out")}};
}

void LinkedOracles::set_deadline(std::optional<double> deadline) {
  deadline_ = deadline;
  ran_out_of_time_ = false;
}

} // namespace ravel::fuzzers
