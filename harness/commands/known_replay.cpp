#include "harness/commands/known_replay.h"

#include "harness/commands/file_settings.h"
#include "harness/commands/loaded.h"
#include "harness/commands/terminal.h"
#include "harness/findings/confirm.h"
#include "harness/findings/trials.h"
#include "support/text.h"

#include <algorithm>
#include <cstring>

namespace ravel::harness {
namespace {

/// One check of one file.
struct Attempt {
  Opened oracle;
  InputFile input;
  /// How many builds come before this one, among those that the same file is tried on.
  size_t place = 0;
};

/// The first build's project comes first, since a reproducer's settings may have chosen it.
void sort_newest_first(std::vector<Opened>& builds) {
  if (builds.empty())
    return;
  const std::string own = builds.front().release.project;
  std::ranges::stable_sort(builds, [&](const Opened& one, const Opened& other) {
    const auto project = [&](const Opened& build) {
      return std::pair(build.release.project != own, std::string_view(build.release.project));
    };
    if (project(one) != project(other))
      return project(one) < project(other);
    return strverscmp(one.release.number.c_str(), other.release.number.c_str()) > 0;
  });
}

/// The file in a form that the oracle takes. It keeps its own name, for messages.
InputFile input_for(const Opened& oracle, const Loaded& loaded) {
  InputFile input = *loaded.for_oracle(*oracle.info);
  input.name = loaded.input.name;
  return input;
}

Failure check(Workers& workers, const Opened& oracle, InputFile input) {
  Failure run = oracle.failure(std::move(input), {});
  Job job = replay(run);
  job.admit = true;
  const Reply reply = workers.run(std::move(job));
  run.outcome = reply.refusal ? oracles::undecided(reply.refusal->message) : reply.outcome;
  if (run.outcome.failed())
    confirm(workers, run);
  return run;
}

std::string in_words(const Failure& run) {
  return fmt::format("{} on {} gives {}", Path(run.input.name).filename().string(), run.version,
                     first_line(describe(run.outcome)));
}

class Search {
public:
  Search(Workers& workers, const triage::KnownIssue& issue)
      : workers_(workers), has_symptoms_(!issue.symptoms.empty()), alone_({issue}) {}

  Result<IssueReplay> run(std::span<const Path> files, const OracleOptions& options) {
    // Each file gets its first build before any gets its second, and most searches end at the first check.
    std::vector<Attempt> later;
    for (const Path& file : files) {
      RAVEL_LET(attempts, attempts_for(file, options));
      for (Attempt& attempt : attempts) {
        if (attempt.place > 0) {
          later.push_back(std::move(attempt));
          continue;
        }
        RAVEL_TRY(make(attempt));
        if (result_.failure)
          return std::move(result_);
      }
    }
    std::ranges::stable_sort(later, {}, &Attempt::place);
    for (size_t n = 0; n < later.size() && !result_.failure; ++n)
      RAVEL_TRY(make(later[n]));
    return std::move(result_);
  }

private:
  Result<std::vector<Attempt>> attempts_for(const Path& file, const OracleOptions& options) {
    RAVEL_LET(loaded, load(file));
    RAVEL_LET(selections, select_for(loaded, options, workers_.registry()));
    std::vector<Attempt> attempts;
    for (const Selection& selection : with_file_settings(selections, loaded, workers_.registry()))
      for (size_t place = 0; const Opened& build : builds_for(selection))
        attempts.push_back({build, input_for(build, loaded), place++});
    return attempts;
  }

  std::vector<Opened> builds_for(const Selection& selection) {
    bool is_named = false;
    for (const oracles::ToolSpec& tool : find_oracle(workers_.registry(), selection.choice.name).value()->tools) {
      is_named |= selection.tools.paths.contains(tool.name);
      result_.build_options.insert(
          join(tool_options({.paths = {{tool.name, tool.is_folder() ? "BINDIR" : "FILE"}}}), " "));
    }
    Opening opening = open_oracles(workers_, std::array{selection});
    for (const Missing& oracle : opening.missing)
      note(fmt::format("{} is {}: {}", oracle.name, oracle.broken ? "broken" : "missing", oracle.reason));
    if (is_named)
      return std::move(opening.present);

    std::vector<Selection> others;
    const std::string version = opening.present.empty() ? "" : opening.present[0].version;
    for (const Variation& build : other_builds(workers_, {.selection = selection, .version = version}))
      others.push_back(build.of(selection));
    std::ranges::move(open_oracles(workers_, others).present, std::back_inserter(opening.present));
    sort_newest_first(opening.present);
    return std::move(opening.present);
  }

  Result<> make(const Attempt& attempt) {
    Failure run = check(workers_, attempt.oracle, attempt.input);
    if (!run.outcome.failed()) {
      note(in_words(run));
      return {};
    }
    RAVEL_LET(classified, alone_.classify(workers_, run));
    if (has_symptoms_ && classified.known == nullptr)
      note(in_words(run) + ", which was not shown to be this issue");
    else
      result_.failure = std::move(run);
    return {};
  }

  void note(std::string line) {
    if (std::ranges::count(result_.tried, line) == 0)
      result_.tried.push_back(std::move(line));
  }

  Workers& workers_;
  bool has_symptoms_;
  /// A list that holds only this issue, so that no other issue can claim its reproducers first.
  KnownOnBuilds alone_;
  IssueReplay result_;
};

Result<Failure> check_source(Workers& workers, const Path& source, const Selection& shown) {
  RAVEL_LET(loaded, load(source));
  if (!loaded.oracle)
    loaded.oracle = shown.choice;
  RAVEL_LET(selections, select_for(loaded, OracleOptions(), workers.registry()));
  selections.at(0).tools = shown.tools;
  const Opening opening = open_oracles(workers, selections);
  if (opening.present.empty())
    return error("the oracle {} cannot run: {}", opening.missing[0].name, first_line(opening.missing[0].reason));
  return check(workers, opening.present[0], input_for(opening.present[0], loaded));
}

bool lists_kind(const triage::KnownIssue& issue, oracles::Kind kind) {
  return issue.symptoms.empty() || std::ranges::any_of(issue.symptoms, [&](const triage::Symptom& symptom) {
           return std::ranges::count(symptom.pattern.kinds, kind) != 0;
         });
}

/// The file that one of a record's notes names, or an empty path if it has no such note. A report quotes that file, so
/// a stranger's list must not be able to name one outside its own folder.
Result<Path> noted_file(const triage::KnownIssue& issue, const Path& list, const std::string& key) {
  if (!issue.about.contains(key))
    return Path();
  Path file = list.parent_path() / issue.about.at(key);
  std::error_code status;
  const Path from_folder = relative(file, absolute(list).parent_path(), status);
  if (!is_file(file) || from_folder.empty() || *from_folder.begin() == "..")
    return error("{}: the about.{} of '{}' must name a file within the list's folder, and '{}' does not", list.string(),
                 key, issue.id, issue.about.at(key));
  return file;
}

} // namespace

Result<IssueFiles> files_of(const triage::KnownIssue& issue, const Path& list) {
  RAVEL_LET(source, noted_file(issue, list, "source"));
  RAVEL_LET(shown_by, noted_file(issue, list, "file"));
  IssueFiles files{.source = source};
  for (const triage::Symptom& symptom : issue.symptoms)
    for (const Path& file : symptom.reproducers)
      if (std::ranges::count(files.reproducers, file) == 0)
        files.reproducers.push_back(file);
  for (const Path& file : {shown_by, source})
    if (files.reproducers.empty() && !file.empty())
      files.reproducers.push_back(file);
  return files;
}

Result<IssueReplay> replay_issue(Workers& workers, const triage::KnownIssue& issue, const IssueFiles& files,
                                 const OracleOptions& options) {
  return Search(workers, issue).run(files.reproducers, options);
}

std::expected<Failure, FromSource> replay_source(Workers& workers, const triage::KnownIssue& issue, const Path& source,
                                                 const Selection& shown) {
  Result<Failure> run = check_source(workers, source, shown);
  if (!run)
    return std::unexpected(FromSource{FromSource::State::NotTried, run.error().message});
  if (!run->outcome.failed() || !lists_kind(issue, run->outcome.kind))
    return std::unexpected(FromSource{FromSource::State::Absent, in_words(*run)});
  return *std::move(run);
}

} // namespace ravel::harness
