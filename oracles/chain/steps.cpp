#include "oracles/chain/steps.h"

#include "oracles/activity.h"
#include "oracles/chain/placeholders.h"
#include "pipeline/buffers.h"
#include "support/replace.h"
#include "support/text.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <sstream>

namespace ravel::chain {
namespace {

using oracles::Artifact;
using oracles::ArtifactPtr;
using oracles::Kind;
using oracles::OrOutcome;
using oracles::Outcome;

class ForeignFile final : public Artifact {
public:
  ForeignFile(std::string extension, std::string bytes) : extension_(std::move(extension)), bytes_(std::move(bytes)) {}
  oracles::Format format() const override { return oracles::Format::Other; }
  std::string bytes() const override { return bytes_; }
  std::string file_extension() const override { return extension_; }

private:
  std::string extension_;
  std::string bytes_;
};

/// The first line that speaks of an error, or else the very first line.
std::string complaint_in(const std::string& said) {
  for (const std::string& line : split(said, '\n'))
    if (lower_case(line).contains("error"))
      return line;
  return first_line(said);
}

/// The message of a Rust program's panic, which stands on the line after the panic's place.
std::string panic_in(std::string_view said) {
  const size_t start = said.find("panicked at ");
  const size_t end = said.find('\n', start);
  return end == std::string_view::npos ? "" : "panicked: " + first_line(said.substr(end));
}

/// A tool that rejects a file which nothing else has judged may be right to, so that counts as invalid output of an
/// earlier step, and not as a crash.
Outcome failure_of(const Tool& tool, const Finished& finished, bool input_is_valid) {
  const std::string said = finished.errors + finished.output;
  Outcome outcome = oracles::tool_failure(finished);
  if (const std::string panic = panic_in(said); !panic.empty())
    return fail(Kind::Crash, panic, said);
  const std::string sign = oracles::crash_message(finished.errors);
  if (finished.end != Finished::End::Exited || !outcome.failed() || (!sign.empty() && !sign.starts_with("error:")))
    return outcome;
  if (std::ranges::count(tool.unsupported_statuses, finished.code) != 0)
    return oracles::skipped(fmt::format("{} does not support the case (exit status {})", tool.project, finished.code));
  // A shell that wraps the tool reports its death by a signal as 128 plus the signal's number.
  for (const int signal : {SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGTRAP})
    if (finished.code == 128 + signal)
      return fail(Kind::Crash, strsignal(signal), said);
  for (const std::string& message : tool.unsupported_messages)
    if (said.contains(message))
      return oracles::skipped(fmt::format("{} says: {}", tool.project, message));
  const std::string complaint = trim(said).empty() ? outcome.message : complaint_in(said);
  return input_is_valid ? fail(Kind::Crash, complaint, said)
                        : fail(Kind::InvalidOutput, fmt::format("{} rejects it: {}", tool.name, complaint), said);
}

/// The output of a run that succeeds is the file that it wrote, or else what it printed.
Result<Finished> run_step(const RouteRun& run, const Step& step, const Artifact& given) {
  RAVEL_LET(folder, TemporaryFolder::create());
  std::map<std::string, std::string> values = run.fixed_placeholders();
  values.insert({{"input", folder.path() / ("input" + given.file_extension())},
                 {"output", folder.path() / ("output" + step.extension)},
                 {"data", folder.path() / "data.txt"},
                 {"here", run.chain.folder}});
  Command command{{run.programs[step.tool].path}};
  for (const std::string& word : step.arguments)
    command.words.push_back(expand(word, [&](const std::string& name) { return values.at(name); }));
  command.cpu_seconds = oracles::cpu_seconds_left().value_or(command.cpu_seconds);
  if (step.mentions("input"))
    RAVEL_TRY(write_file(values.at("input"), given.bytes()));
  else
    command.input = given.bytes();
  if (step.mentions("data"))
    RAVEL_TRY(write_file(values.at("data"), runner_data(run.request.input)));

  RAVEL_LET(finished, run_command(command));
  if (!finished.succeeded()) {
    // These folders are removed from the output, since they have other names on another run or machine.
    for (std::string* said : {&finished.output, &finished.errors})
      for (const Path& place : {folder.path(), run.programs[step.tool].path.parent_path()})
        *said = replace_all(*said, place.string() + '/', "");
  } else if (step.mentions("output")) {
    finished.output = read_file(values.at("output")).value_or("");
  }
  return std::move(finished);
}

Result<Finished> run_unless_latest(const RouteRun& run, const Step& step, const Artifact& given, LatestRuns& latest) {
  std::string key = step.mentions("data") ? runner_data(run.request.input) : "";
  for (const auto& [name, value] : run.fixed_placeholders())
    key += step.mentions(name) ? value + '\n' : "";
  key += given.bytes();
  if (const auto found = latest.find(&step); found != latest.end() && found->second.first == key)
    return found->second.second;
  RAVEL_LET(finished, run_step(run, step, given));
  // A run that timed out is not remembered, since another try may have more time.
  if (finished.end != Finished::End::TimedOut)
    latest[&step] = {std::move(key), finished};
  return std::move(finished);
}

} // namespace

std::map<std::string, std::string> RouteRun::fixed_placeholders() const {
  std::map<std::string, std::string> values = subject.placeholders;
  const ir::Launch& launch = request.input.subject.launch;
  values.insert({{"words", std::to_string(pipeline::trace_buffer_words(launch))},
                 {"lanes", std::to_string(launch.lanes())},
                 {"groups-x", std::to_string(launch.group_count[0])},
                 {"groups-y", std::to_string(launch.group_count[1])},
                 {"groups-z", std::to_string(launch.group_count[2])}});
  return values;
}

std::vector<oracles::Stage> step_stages(const RouteRun& run, LatestRuns& latest) {
  std::vector<oracles::Stage> stages;
  bool input_is_valid = true;
  for (const Step& step : run.route.steps) {
    const Tool& tool = run.chain.tools[step.tool];
    oracles::Stage& stage = stages.emplace_back(
        oracles::Stage{.name = step.name, .owner = oracles::Owner::Target, .project = tool.project});
    const bool is_judged = run.gives_form(step) && run.route.judged != Judged::ForCrashes;
    const bool needs_output = run.route.judged != Judged::ForCrashes || &step != &run.route.steps.back();
    stage.transform = [run, &latest, &step, &tool, input_is_valid,
                       needs_output](const ArtifactPtr& given) -> OrOutcome<ArtifactPtr> {
      auto finished = run_unless_latest(run, step, *given, latest);
      if (!finished)
        return std::unexpected(oracles::undecided(finished.error().message));
      if (!finished->succeeded())
        return std::unexpected(failure_of(tool, *finished, input_is_valid));
      if (finished->output.empty() && needs_output)
        return std::unexpected(
            oracles::undecided(fmt::format("{} wrote nothing to {}", step.name,
                                           step.mentions("output") ? "{output}" : "its standard output"),
                               finished->errors));
      if (run.gives_form(step))
        return run.subject.read(std::move(finished->output));
      return std::make_unique<ForeignFile>(step.extension, std::move(finished->output));
    };
    if (is_judged) {
      stage.verify = run.subject.verify;
      stage.evaluate = run.subject.evaluate;
    }
    input_is_valid = is_judged;
  }
  return stages;
}

std::string runner_data(const oracles::Input& input) {
  std::string text;
  for (const uint32_t word : pipeline::input_buffer(input.subject))
    text += fmt::format("{}{}", text.empty() ? "" : " ", word);
  return text + '\n';
}

Outcome judge_runner(const Artifact& output, const oracles::Input& input) {
  std::istringstream text(output.bytes());
  std::vector<uint32_t> words;
  for (std::string word; text >> word;) {
    const std::optional<uint64_t> number = parse_unsigned(word);
    if (!number || *number > UINT32_MAX)
      return oracles::undecided("the runner gave something other than unsigned 32-bit numbers", word);
    words.push_back(static_cast<uint32_t>(*number));
  }
  if (words.size() != pipeline::trace_buffer_words(input.subject.launch))
    return oracles::undecided("the runner did not give {words} numbers", fmt::format("it gave {}", words.size()));
  return oracles::compare_traces(input.reference.traces, pipeline::read_traces(words));
}

} // namespace ravel::chain
