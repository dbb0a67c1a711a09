#include "oracles/cured_check.h"

#include "ir/edit.h"
#include "oracles/activity.h"
#include "support/assert.h"

#include <algorithm>
#include <set>

namespace ravel::oracles {
namespace {

/// The cure's edit, wrapped so that it adds the cure's name to `applied` once it has changed something.
PassEdit watched(const Cure& cure, std::set<std::string>& applied) {
  PassEdit edit = cure.edit;
  edit.before = [&cure, &applied](const Artifact& input) {
    ArtifactPtr changed = cure.edit.before(input);
    if (changed)
      applied.insert(cure.name);
    return changed;
  };
  return edit;
}

void apply(const Cure& cure, Oracle& oracle, Request& request, std::set<std::string>& applied) {
  if (auto input = cure.rewrite != nullptr ? rewritten(cure, request.input.subject) : std::nullopt) {
    request.input = *std::move(input);
    applied.insert(cure.name);
  }
  if (cure.adjust != nullptr && cure.adjust(oracle, request))
    applied.insert(cure.name);
  if (!cure.edit.pass.empty())
    request.edits.push_back(watched(cure, applied));
}

} // namespace

std::optional<Request> cured_file(const Cure& cure, Oracle& oracle, Request request) {
  if (cure.adjust != nullptr ? !cure.adjust(oracle, request) : cure.edit.pass.empty())
    return std::nullopt;
  if (!cure.edit.pass.empty())
    request.edits.push_back(cure.edit);
  return request;
}

const Cure* find_cure(const OracleInfo& info, std::string_view name) {
  const auto found = std::ranges::find(info.cures, name, &Cure::name);
  return found == info.cures.end() ? nullptr : &*found;
}

std::optional<Input> rewritten(const Cure& cure, ir::Case subject) {
  const Activity activity(Owner::Ravel, "cure");
  if (!cure.rewrite(subject))
    return std::nullopt;
  ir::renumber_values(subject.program);
  RAVEL_ASSERT(ir::verify(subject).has_value());
  auto input = Input::from_case(std::move(subject));
  return input ? std::optional(*std::move(input)) : std::nullopt;
}

Cured check_cured(Oracle& oracle, const OracleInfo& info, Request request, std::span<const std::string> cures,
                  Blame blame, bool all_optional) {
  const Outcome unchanged = skipped("the cure has nothing to change");
  if (request.input.format != Format::Case)
    return {unchanged};
  std::set<std::string> applied;
  bool last_is_edit = false;
  for (const std::string& name : cures) {
    const Cure* cure = find_cure(info, name);
    last_is_edit = cure != nullptr && !cure->edit.pass.empty();
    if (cure != nullptr)
      apply(*cure, oracle, request, applied);
  }
  const auto is_worth_it = [&] { return all_optional || applied.contains(cures.back()); };
  if (!last_is_edit && !is_worth_it())
    return {unchanged};
  const auto plan = make_plan(oracle, request);
  if (!plan)
    return {plan.error()};
  // Only the run itself shows whether an edit applies. Finding a blame is expensive, so it waits until that is known.
  const bool knows = is_worth_it();
  Outcome outcome = run_plan(*plan, request.input, knows ? blame : Blame::Skip);
  if (!is_worth_it())
    return {unchanged};
  if (!knows && outcome.failed() && blame == Blame::Find)
    outcome = run_plan(*plan, request.input);
  return {std::move(outcome), {applied.begin(), applied.end()}};
}

} // namespace ravel::oracles
