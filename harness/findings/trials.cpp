#include "harness/findings/trials.h"

#include "oracles/triage/signature.h"
#include "support/text.h"

#include <glob.h>

#include <algorithm>
#include <set>

namespace ravel::harness {
namespace {

/// The paths that a pattern fits, in order.
std::vector<Path> fitting(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<Path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

/// The sets of tools that are installed here. Each differs from `tools` in one tool. None uses a fuzz target, whose
/// libraries are its own.
std::vector<oracles::Tools> installed_variants(oracles::Tools tools, std::span<const oracles::ToolSpec> specs) {
  std::vector<oracles::Tools> variants;
  if (!std::exchange(tools.fuzzer, {}).empty())
    variants.push_back(tools);
  std::set<Path> fetched;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(tools.optional_targets, unreadable))
    fetched.insert(entry.path());
  for (const oracles::ToolSpec& spec : specs) {
    std::vector<Path> paths = fitting(spec.installed);
    for (const Path& folder : fetched)
      if (!spec.place.empty())
        paths.push_back(folder / spec.place);
    std::erase_if(paths,
                  [&](const Path& path) { return !exists(spec.is_folder() ? path / spec.program : path, unreadable); });
    paths.emplace_back();
    for (const Path& path : paths)
      if (path != tools.path(spec.name))
        variants.push_back(tools.with(spec.name, path));
  }
  return variants;
}

Trial trial_of(const Variation& variation, const Reply& reply, const oracles::Outcome& original) {
  const oracles::Outcome& outcome = reply.outcome;
  Trial trial{variation.change, std::string(reply.refusal ? "skipped" : name(outcome.verdict)),
              variation.build.has_value()};
  if (outcome.failed() && triage::symptom(outcome) != triage::symptom(original)) {
    trial.result = "fail differently";
    trial.how = fmt::format("{} in {}: {}", name(outcome.kind), outcome.blame, outcome.message);
  } else if (!outcome.passed() && !outcome.failed()) {
    trial.how = first_line(outcome.message);
  }
  return trial;
}

const oracles::OracleInfo& info_of(Workers& workers, const Failure& failure) {
  return *find_oracle(workers.registry(), failure.selection.choice.name).value();
}

} // namespace

Selection Variation::of(Selection selection) const {
  selection.tools = build.value_or(selection.tools);
  for (const auto& [key, value] : settings)
    selection.choice.settings[key] = value;
  return selection;
}

std::vector<Variation> other_builds(Workers& workers, const Failure& failure) {
  std::vector<Variation> builds;
  const std::vector<oracles::Tools> variants =
      installed_variants(failure.selection.tools, info_of(workers, failure).tools);
  std::vector<Job> probes;
  probes.reserve(variants.size());
  for (const oracles::Tools& tools : variants)
    probes.push_back({.task = Job::Task::Probe, .selection = {failure.selection.choice, tools}, .fresh = true});
  const std::vector<Reply> replies = workers.run_all(std::move(probes));
  // A tool that the oracle does not use leaves its version as it was.
  std::set<std::string> seen{failure.version, ""};
  for (size_t n = 0; n < variants.size(); ++n)
    if (seen.insert(replies[n].text).second)
      builds.push_back({replies[n].text, variants[n]});
  return builds;
}

std::vector<Variation> other_settings(Registry registry, const ir::OracleChoice& choice) {
  std::vector<Variation> variations;
  for (const oracles::SettingSpec& spec : find_oracle(registry, choice.name).value()->settings)
    for (const std::string& value : spec.values)
      if (const auto used = choice.settings.find(spec.name); used != choice.settings.end() && used->second != value)
        variations.push_back({.change = fmt::format("{}={}", spec.name, value),
                              .settings = {{spec.name, value}},
                              .only_for_cases = spec.only_for_cases});
  return variations;
}

std::vector<Trial> run_trials(Workers& workers, const Failure& failure, std::span<const Variation> variations) {
  std::vector<Job> jobs;
  for (const Variation& variation : variations)
    jobs.push_back({.selection = variation.of(failure.selection), .input = failure.input});
  const std::vector<Reply> replies = workers.run_all(std::move(jobs));
  std::vector<Trial> trials;
  for (size_t n = 0; n < variations.size() && !workers.stopping(); ++n)
    trials.push_back(trial_of(variations[n], replies[n], failure.outcome));
  return trials;
}

std::set<std::string> try_cures(Workers& workers, const Failure& failure) {
  std::vector<Job> jobs;
  for (const oracles::Cure& cure : info_of(workers, failure).cures)
    jobs.push_back(
        {.selection = failure.selection, .input = failure.input, .blame = oracles::Blame::Skip, .cures = {cure.name}});
  std::set<std::string> names;
  for (const Reply& reply : workers.run_all(std::move(jobs)))
    if (reply.outcome.passed())
      names.insert(reply.applied.begin(), reply.applied.end());
  return names;
}

std::optional<oracles::Exhibit> second_opinion(Workers& workers, const Failure& failure) {
  const std::optional<oracles::SecondOpinion>& opinion = info_of(workers, failure).second_opinion;
  if (!opinion || failure.input.format != oracles::Format::Case)
    return std::nullopt;
  std::string listing;
  std::set<oracles::Verdict> verdicts;
  for (const ir::OracleChoice& choice : opinion->choices) {
    Selection other{choice, failure.selection.tools.defaults()};
    const Reply probed =
        workers.run({.task = Job::Task::Probe, .selection = other, .input = failure.input, .admit = true});
    if (probed.refusal || !probed.outcome.passed())
      continue;
    for (const oracles::SettingSpec& spec : find_oracle(workers.registry(), other.choice.name).value()->settings)
      if (const auto own = failure.selection.choice.settings.find(spec.name);
          own != failure.selection.choice.settings.end())
        other.choice.settings.insert(*own);
    const oracles::Outcome outcome = workers.run({.selection = other, .input = failure.input}).outcome;
    verdicts.insert(outcome.verdict);
    listing += fmt::format("{}: {}{}{}\n", probed.text, name(outcome.verdict), outcome.passed() ? "" : ": ",
                           first_line(outcome.message));
  }
  return oracles::Exhibit{.title = opinion->title,
                          .prose = verdicts.contains(oracles::Verdict::Fail) ? opinion->if_fails
                                   : verdicts.contains(oracles::Verdict::Pass)
                                       ? opinion->if_passes
                                       : "That could not be checked where this was found.",
                          .listing = std::move(listing)};
}

std::vector<oracles::Contrast> find_contrasts(Workers& workers, const Failure& failure,
                                              std::span<const Variation> variations) {
  const Job plain{.task = Job::Task::Contrast, .selection = failure.selection, .input = failure.input};
  std::vector<Job> jobs;
  std::vector<std::string> changes;
  for (const Variation& variation : variations) {
    jobs.emplace_back(plain).selection = variation.of(failure.selection);
    changes.push_back(variation.change);
  }
  for (const oracles::Cure& cure : info_of(workers, failure).cures) {
    jobs.emplace_back(plain).cures = {cure.name};
    changes.push_back(
        cure.edit.pass.empty()
            ? "the same build with options that avoid the bug"
            : fmt::format("the same build, with the IR put in an equivalent form before {}", cure.edit.pass));
  }
  std::vector<oracles::Contrast> contrasts;
  for (size_t n = 0; Reply& reply : workers.run_all(std::move(jobs))) {
    if (reply.input)
      contrasts.push_back({changes[n], std::move(reply.text), std::move(reply.input->bytes)});
    ++n;
  }
  return contrasts;
}

} // namespace ravel::harness
