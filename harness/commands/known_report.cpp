#include "harness/commands/known_report.h"

#include "harness/commands/installation.h"
#include "harness/commands/known_replay.h"
#include "harness/commands/loaded.h"
#include "harness/commands/reduce_output.h"
#include "harness/commands/terminal.h"
#include "harness/findings/examiner.h"
#include "harness/findings/from_source.h"
#include "harness/findings/grouping.h"
#include "harness/findings/proof.h"
#include "harness/findings/write_up.h"
#include "oracles/triage/known_file.h"
#include "support/json.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

constexpr std::string_view default_folder = "ravel-issue";
constexpr size_t max_suggestions = 5;

/// The share of a name's runs of three letters that an id has too.
double likeness(std::string_view name, std::string_view id) {
  constexpr size_t length = 3;
  if (name.size() < length)
    return 0;
  const size_t runs = name.size() - length + 1;
  size_t shared = 0;
  for (size_t start = 0; start < runs; ++start)
    shared += id.contains(name.substr(start, length)) ? 1 : 0;
  return static_cast<double>(shared) / static_cast<double>(runs);
}

Result<triage::KnownIssue> find_issue(const triage::KnownList& known, const std::string& id) {
  if (const auto found = std::ranges::find(known.issues, id, &triage::KnownIssue::id); found != known.issues.end())
    return *found;
  if (known.has(id))
    return error("'{}' only lists conformance tests that are expected to fail, so it has no report", id);
  std::multimap<double, std::string, std::greater<>> alike;
  for (const triage::KnownIssue& issue : known.issues)
    alike.emplace(likeness(lower_case(id), issue.id), issue.id);
  std::vector<std::string> near;
  for (const auto& [share, other] : alike)
    if (share >= 0.5 && near.size() < max_suggestions)
      near.push_back(other);
  return error("no known issue is called '{}'; {}'ravel known list' shows them all", id,
               near.empty() ? "" : fmt::format("the nearest are {}, and ", join(near, ", ")));
}

/// The first of the user's lists that has the issue, or else the shipped one.
Path list_with(const std::string& id, const TriageOptions& triage) {
  for (Path word : triage.list_options())
    if (word.is_absolute() && triage::read_known_list(word).value_or(triage::KnownList()).has(id))
      return word;
  return home_folder() / "corpus/known-issues.toml";
}

enum class Proof : uint8_t { Add, LeaveOut };

/// A record's files are already reduced, so they are taken as they are.
FindingFiles finding_of(Workers& workers, const Failure& failure, const std::string& id, Proof proof) {
  FindingFiles files = new_finding(failure, failure, workers.registry());
  mark_as_known(files.finding, id);
  if (proof == Proof::Add)
    add_proof(workers, files);
  KnownOnBuilds none({});
  Examiner(workers, none).complete(files);
  return files;
}

/// A proof may take a minute, so only what the report leads with gets one.
FindingFiles finding_with_source(Workers& workers, const triage::KnownIssue& issue, const Failure& failure,
                                 const Path& path) {
  const auto from_source = replay_source(workers, issue, path, failure.selection);
  FindingFiles files = finding_of(workers, failure, issue.id, from_source ? Proof::LeaveOut : Proof::Add);
  if (!from_source) {
    files.finding.from_source = from_source.error();
    return files;
  }
  FindingFiles source = finding_of(workers, *from_source, issue.id, Proof::Add);
  // An oracle that takes both the case and the source gives their reproducers one name, and the folder can hold one.
  if (source.finding.reproducer_file == files.finding.reproducer_file)
    return source;
  files.finding.from_source = attach_source(files, std::move(source), "the issue's record says so");
  return files;
}

void print_misses(const triage::KnownIssue& issue, const IssueReplay& replayed) {
  std::string text = fmt::format("{} does not show on any build that was tried:\n{}Its record names {}.", issue.id,
                                 indented(join(replayed.tried, "\n")), issue.versions);
  if (const std::vector options(replayed.build_options.begin(), replayed.build_options.end()); !options.empty())
    text += fmt::format(" Name such a build with {}, or fetch one with scripts/get.", join(options, " or "));
  fmt::print(stderr, "{}\n", printable(text));
}

/// Writes the report from the issue's record alone, for an issue that no check here has shown.
Result<> write_from_record(const triage::KnownIssue& issue, const IssueFiles& files, const IssueReplay& replayed,
                           const Path& folder, const Invocation& invocation) {
  std::optional<InputFile> file;
  if (!files.reproducers.empty()) {
    RAVEL_LET(bytes, read_file(files.reproducers[0]));
    file = InputFile{.bytes = std::move(bytes), .name = files.reproducers[0].filename()};
    RAVEL_TRY(write_file(folder / file->name, file->bytes));
  }
  RAVEL_TRY(write_file(folder / report_file, write_up_record(issue, file, replayed.tried)));
  if (invocation.json)
    fmt::print("{}",
               json_text({{"format", results_format_version}, {"known_issue", issue.id}, {"path", folder.string()}}));
  else
    fmt::print("Wrote {} from the record alone\n", (folder / report_file).string());
  return {};
}

void print_result(const Finding& finding, const Path& folder, const Invocation& invocation) {
  if (invocation.json) {
    print_finding_json(finding, folder);
    return;
  }
  fmt::print("{}\n", printable(fmt::format("{} shows on {}: {}", finding.known_issue, finding.version,
                                           first_line(describe(finding.outcome)))));
  if (finding.shows_from_source())
    fmt::print("It also shows from source, which the report leads with.\n");
  else if (finding.from_source)
    fmt::print("{}\n", printable(finding.from_source->in_words()));
  fmt::print("Wrote {}\nTo replay: {}\n", (folder / report_file).string(),
             replay_command(finding, folder, invocation.program));
}

} // namespace

Result<Exit> report_known_issue(const std::string& id, const Path& out, const OracleOptions& oracles,
                                const TriageOptions& triage, const Invocation& invocation) {
  RAVEL_LET(known, triage.known_issues());
  RAVEL_LET(issue, find_issue(known, id));
  RAVEL_LET(pool_options, oracles.pool());
  RAVEL_TRY(oracles.tools(invocation.registry));
  RAVEL_TRY(check_destination(out));

  Pool pool(invocation.registry, pool_options);
  RAVEL_LET(inputs, files_of(issue, list_with(id, triage)));
  RAVEL_LET(replayed, replay_issue(pool, issue, inputs, oracles));
  const bool is_missed = !replayed.failure && !replayed.tried.empty();
  if (is_missed)
    print_misses(issue, replayed);
  if (!replayed.failure && !issue.symptoms.empty())
    return Exit::NothingDecided;

  RAVEL_LET(destination, claim_destination(out, default_folder));
  if (!replayed.failure) {
    RAVEL_TRY(write_from_record(issue, inputs, replayed, destination.folder, invocation));
    return is_missed ? Exit::NothingDecided : Exit::Success;
  }
  const FindingFiles files = inputs.source.empty() || inputs.source == inputs.reproducers[0]
                                 ? finding_of(pool, *replayed.failure, id, Proof::Add)
                                 : finding_with_source(pool, issue, *replayed.failure, inputs.source);
  RAVEL_TRY(write_finding_files(files, destination.folder));
  RAVEL_TRY(write_file(destination.folder / report_file, write_up_known(files, issue)));
  print_result(files.finding, destination.folder, invocation);
  return Exit::Success;
}

} // namespace ravel::harness
