#include "harness/findings/trials.h"

#include "oracles/triage/signature.h"

#include <algorithm>
#include <set>

namespace ravel::harness {
namespace {

std::set<Path> folders_in(const Path& parent, std::string_view prefix) {
  std::set<Path> found;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(parent, unreadable))
    if (entry.path().filename().string().starts_with(prefix))
      found.insert(entry.path());
  return found;
}

/// Each differs from `tools` in one tool. None uses a fuzz target, whose libraries are its own.
std::vector<oracles::Tools> installed_variants(oracles::Tools tools) {
  using oracles::Tools;
  std::vector<Tools> variants;
  if (!std::exchange(tools.fuzzer, {}).empty())
    variants.push_back(tools);
  const auto vary = [&](std::string Tools::* tool, const Path& path, const Path& needed) {
    if (std::error_code status; (path.empty() || std::filesystem::exists(needed, status)) && tools.*tool != path)
      variants.emplace_back(tools).*tool = path.string();
  };
  std::set<Path> folders = folders_in("/usr/lib", "llvm-");
  folders.merge(folders_in(tools.optional_targets, ""));
  for (const Path& folder : folders) {
    vary(&Tools::llvm, folder / "bin", folder / "bin/llc");
    vary(&Tools::spirv_tools, folder / "bin", folder / "bin/spirv-opt");
    vary(&Tools::icd, folder / "icd.json", folder / "icd.json");
  }
  for (const auto tool : {&Tools::llvm, &Tools::spirv_tools, &Tools::icd})
    vary(tool, {}, {});
  return variants;
}

std::string result_of(const Reply& reply, const oracles::Outcome& original) {
  if (reply.refusal)
    return "skipped";
  if (reply.outcome.failed() && triage::symptom(reply.outcome) != triage::symptom(original))
    return "fail differently";
  return std::string(name(reply.outcome.verdict));
}

} // namespace

const std::vector<Trials::OtherBuild>& Trials::other_builds(const Finding& finding) {
  const auto [entry, fresh] = other_builds_.try_emplace({finding.selection.choice.name, finding.version});
  if (!fresh)
    return entry->second;
  const std::vector<oracles::Tools> variants = installed_variants(finding.selection.tools);
  std::vector<Job> probes;
  probes.reserve(variants.size());
  for (const oracles::Tools& tools : variants)
    probes.push_back({.task = Job::Task::Probe, .selection = {finding.selection.choice, tools}, .fresh = true});
  const std::vector<Reply> replies = pool_.run(std::move(probes));
  // A tool that the oracle does not use leaves its version as it was.
  std::set<std::string> seen{finding.version, ""};
  for (size_t n = 0; n < variants.size(); ++n)
    if (seen.insert(replies[n].text).second)
      entry->second.push_back({variants[n], replies[n].text});
  return entry->second;
}

std::vector<Trial> Trials::run(const Dossier& dossier) {
  const Finding& finding = dossier.finding;
  std::vector<Trial> trials;
  std::vector<Job> jobs;
  const auto add = [&](std::string change) -> Selection& {
    trials.push_back({std::move(change)});
    return jobs.emplace_back(Job{.selection = finding.selection, .specimen = dossier.reduced}).selection;
  };
  for (const OtherBuild& build : other_builds(finding))
    add(build.version).tools = build.tools;
  const ir::Settings& settings = finding.selection.choice.settings;
  for (const oracles::SettingSpec& spec :
       find_oracle(pool_.registry(), finding.selection.choice.name).value()->settings)
    for (const std::string& value : spec.values)
      if (const auto used = settings.find(spec.name); used != settings.end() && used->second != value)
        add(fmt::format("{}={}", spec.name, value)).choice.settings[spec.name] = value;

  const std::vector<Reply> replies = pool_.run(std::move(jobs));
  for (size_t n = 0; n < trials.size(); ++n)
    trials[n].result = result_of(replies[n], finding.outcome);
  if (pool_.stopping())
    trials.clear();
  return trials;
}

} // namespace ravel::harness
