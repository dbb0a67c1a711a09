#include "harness/commands/oracle_options.h"

#include "harness/commands/installation.h"
#include "harness/conformance/matrix.h"
#include "harness/findings/confirm.h"
#include "harness/printable/printable.h"
#include "ir/oracle_choice.h"
#include "oracles/triage/known_file.h"
#include "support/text.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>

namespace ravel::harness {
namespace {

/// Each worker takes two file descriptors, and a process has 1,024 by default.
constexpr uint64_t max_jobs = 160;

uint64_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Result<const oracles::ToolSpec*> find_tool(std::span<const oracles::ToolSpec> specs, std::string_view name) {
  std::vector<std::string> names;
  for (const oracles::ToolSpec& spec : specs) {
    if (spec.name == name)
      return &spec;
    names.push_back(spec.name);
  }
  return error("no tool is called '{}'; there are {}", name, join(names, ", "));
}

/// The absolute path of a file or a folder.
Result<std::string> existing(const std::string& path, bool is_folder) {
  std::error_code status;
  if (is_folder ? !std::filesystem::is_directory(path, status) : !std::filesystem::is_regular_file(path, status))
    return error("{}: no such {}", path, is_folder ? "folder" : "file");
  return std::filesystem::absolute(path).string();
}

Result<> check_pattern(Registry registry, const triage::Pattern& pattern) {
  // A pattern's settings need to suit only one of its oracles.
  Result<> valid;
  for (const std::string& oracle : pattern.oracles) {
    valid = conformance::check_choice(registry, {oracle, pattern.settings});
    if (valid)
      break;
  }
  return valid;
}

} // namespace

std::vector<Option> OracleOptions::after(std::vector<Option> own) {
  own.push_back(
      {"--oracle", "NAME[:KEY=VALUE,...]", "An oracle to use; repeat it for several. See 'ravel oracles'", &oracles_});
  for (const oracles::ToolSpec& tool : oracles::common_tools())
    own.push_back(
        {"--" + tool.name, tool.is_folder() ? "BINDIR" : "FILE", "Use " + tool.help, &common_tools_[tool.name]});
  own.insert(
      own.end(),
      {{"--tool", "NAME=PATH", "Use this build of any tool that 'ravel oracles' lists; repeat it for several", &tools_},
       {target_option, "FILE", "Test the commands or the plugin that this TOML file describes", &target_files_},
       {"--jobs", "N", "Workers to run at once (default: one for each core)", &jobs_},
       {"--timeout", "TIME", "CPU time for a small case; larger ones get more (default: 10s)", &timeout_},
       {"--memory", "MB", "Memory that a worker or a tool may hold (default: 2560)", &memory_}});
  return own;
}

Option OracleOptions::fuzzer_option() {
  return {"--fuzzer", "BINARY", "Decode and check through this fuzz target, with its own libraries", &fuzzer_};
}

Result<oracles::Tools> OracleOptions::tools(Registry registry) const {
  const std::vector<oracles::ToolSpec> specs = all_tools(registry);
  std::map<std::string, std::string> named = common_tools_;
  std::erase_if(named, [](const auto& tool) { return tool.second.empty(); });
  for (const std::string& text : tools_) {
    const size_t sign = text.find('=');
    if (sign == std::string::npos || sign + 1 == text.size())
      return error("--tool takes NAME=PATH, not '{}'", text);
    if (!named.emplace(text.substr(0, sign), text.substr(sign + 1)).second)
      return error("--tool {}: that tool is named twice", text);
  }

  oracles::Tools tools{.optional_targets = home_folder() / ".targets"};
  for (const auto& [name, path] : named) {
    RAVEL_LET(spec, find_tool(specs, name));
    RAVEL_LET(whole, existing(path, spec->is_folder()));
    tools.paths[name] = std::move(whole);
  }
  for (const oracles::OracleInfo& info : registry)
    tools.target_files.insert(tools.target_files.end(), info.target_files.begin(), info.target_files.end());
  if (fuzzer_.empty())
    return tools;
  RAVEL_LET(fuzzer, existing(fuzzer_, false));
  if (!named.empty())
    return error("--fuzzer has its own libraries, so it excludes {}", tool_options(tools).front());
  tools.fuzzer = std::move(fuzzer);
  return tools;
}

Result<PoolOptions> OracleOptions::pool() const {
  const uint64_t jobs = jobs_.value_or(std::min(usable_cores(), max_jobs));
  if (jobs == 0 || jobs > max_jobs)
    return error("--jobs takes 1 to {}; use --shard for more", max_jobs);
  constexpr uint64_t least_megabytes = 100;
  if (memory_ && *memory_ < least_megabytes)
    return error("--memory takes megabytes, at least {}", least_megabytes);
  RAVEL_LET(timeout, parse_duration("--timeout", timeout_));
  return PoolOptions{static_cast<uint32_t>(jobs), timeout, memory_.value_or(PoolOptions().memory_megabytes)};
}

Result<std::vector<Selection>> OracleOptions::selections(Registry registry) const {
  RAVEL_LET(chosen_tools, tools(registry));
  std::vector<Selection> chosen;
  for (const std::string& text : oracles_) {
    RAVEL_LET(choice, ir::parse_oracle_choice(text));
    RAVEL_TRY(conformance::check_choice(registry, choice));
    if (std::ranges::count(chosen, choice, &Selection::choice) == 0)
      chosen.push_back({std::move(choice), chosen_tools});
  }
  for (const oracles::OracleInfo& info : oracles_.empty() ? registry : Registry())
    if (target_files_.empty() || !info.target_files.empty())
      chosen.push_back({{info.name}, chosen_tools});
  for (Selection& selection : chosen)
    selection.tools.target_files = find_oracle(registry, selection.choice.name).value()->target_files;
  return chosen;
}

Result<std::vector<Selection>> OracleOptions::selections(Registry registry,
                                                         const std::optional<ir::OracleChoice>& from_file) const {
  RAVEL_LET(chosen, selections(registry));
  if (!from_file)
    return chosen;
  if (!overrules())
    chosen = {{{from_file->name}, chosen.at(0).tools}};
  for (Selection& selection : chosen) {
    ir::Settings& settings = selection.choice.settings;
    if (selection.choice.name != from_file->name)
      continue;
    RAVEL_LET(info, find_oracle(registry, from_file->name));
    selection.tools.target_files = info->target_files;
    RAVEL_TRY(refuse_unsafe(*from_file, settings, info->settings));
    settings.insert(from_file->settings.begin(), from_file->settings.end());
    RAVEL_TRY(conformance::check_choice(registry, selection.choice));
  }
  return chosen;
}

bool OracleOptions::asks_for(std::string_view oracle) const {
  for (const oracles::ToolSpec& tool : oracles::common_tools()) {
    const auto names_it = [&](const std::string& text) { return text.starts_with(tool.name + '='); };
    if (tool.oracle == oracle && (!common_tools_.at(tool.name).empty() || std::ranges::any_of(tools_, names_it)))
      return true;
  }
  return named();
}

std::vector<Option> TriageOptions::after(std::vector<Option> own) {
  own.insert(own.end(),
             {{"--known", "FILE", "Add a list of known issues", &known_},
              {"--no-known", "", "Drop the shipped list of known issues", &no_known_},
              {"--against", "BINDIR", "Replay failures on this baseline build, to tell regressions", &against_}});
  return own;
}

Result<triage::KnownList> TriageOptions::known_issues() const {
  std::vector<Path> files(known_.begin(), known_.end());
  if (!no_known_)
    files.push_back(home_folder() / "corpus/known-issues.toml");
  triage::KnownList all;
  for (const Path& file : files) {
    RAVEL_LET(list, triage::read_known_list(file));
    // A user's entry takes the place of a shipped one with the same id.
    all.add(std::move(list));
  }
  return all;
}

void TriageOptions::report_inert_issues(Workers& workers, KnownOnBuilds& known) const {
  const Registry registry = workers.registry();
  for (const std::string& file : known_) {
    const auto report = [&](const auto& entry, const Result<>& sound) {
      if (!sound)
        fmt::print(stderr, "{}\n",
                   printable(fmt::format("{}:{}: known issue '{}' is of no effect: {}", file, entry.lines.first,
                                         entry.id, sound.error().message)));
    };
    const triage::KnownList list = triage::read_known_list(file).value_or(triage::KnownList());
    for (const triage::Expectation& expectation : list.expectations)
      report(expectation, check_pattern(registry, expectation.pattern));
    for (const triage::KnownIssue& issue : list.issues) {
      Result<> sound = known.check(workers, issue.id);
      for (const triage::Symptom& symptom : issue.symptoms)
        if (Result<> valid = check_pattern(registry, symptom.pattern); !valid)
          sound = std::move(valid);
      report(issue, sound);
    }
  }
}

std::vector<std::string> TriageOptions::list_options() const {
  std::vector<std::string> words(no_known_ ? 1 : 0, "--no-known");
  for (const std::string& file : known_)
    words.insert(words.end(), {"--known", std::filesystem::absolute(file)});
  return words;
}

Result<std::optional<oracles::Tools>> TriageOptions::baseline(const oracles::Tools& tools, Registry registry) const {
  if (against_.empty())
    return std::nullopt;
  RAVEL_LET(other, with_baseline(tools, against_, registry));
  return other;
}

Result<double> parse_duration(std::string_view option, std::string_view text) {
  const std::string whole(text);
  char* unit = nullptr;
  const double number = std::strtod(whole.c_str(), &unit);
  constexpr double max_seconds = 1e9;
  for (const auto& [suffix, seconds] : {std::pair<std::string_view, double>("", 1), {"s", 1}, {"m", 60}, {"h", 3600}})
    if (unit == suffix && number > 0 && number * seconds < max_seconds)
      return number * seconds;
  return error("{} takes a time such as 90s, 5m or 2h, not '{}'", option, text);
}

Result<Shard> parse_shard(std::string_view text) {
  constexpr uint64_t max_shards = 1'000'000;
  const std::vector<std::string> parts = split(text, '/');
  const uint64_t part = parts.size() == 2 ? parse_unsigned(parts[0]).value_or(0) : 0;
  const uint64_t count = parts.size() == 2 ? parse_unsigned(parts[1]).value_or(0) : 0;
  if (part == 0 || part > count || count > max_shards)
    return error("--shard takes I/N with I from 1 to N, as in 2/4, not '{}'", text);
  return Shard{static_cast<uint32_t>(part), static_cast<uint32_t>(count)};
}

void report_missing(std::span<const Missing> missing) {
  for (const Missing& oracle : missing)
    fmt::print(stderr, "{} is {}: {}\n", printable(oracle.name), oracle.broken ? "broken" : "missing",
               printable(oracle.reason));
}

} // namespace ravel::harness
