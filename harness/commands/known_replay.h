#pragma once

// Finds a build on which a known issue shows, for its report.

#include "harness/commands/oracle_options.h"

namespace ravel::harness {

/// The files that show an issue.
struct IssueFiles {
  /// Its reproducers, or for a record with no symptom its `about.file`, or else its `about.source`.
  std::vector<Path> reproducers;
  /// Its `about.source`, or empty.
  Path source;
};

/// `list` is the file that holds the record, to which its paths are relative.
Result<IssueFiles> files_of(const triage::KnownIssue& issue, const Path& list);

struct IssueReplay {
  /// The confirmed failure of a reproducer, if one shows the issue.
  std::optional<Failure> failure;
  /// Otherwise a line for each check that was made, with its build and its result.
  std::vector<std::string> tried;
  /// The options that name another build of what was tried, as in `--llvm BINDIR`.
  std::set<std::string> build_options;
};

/// Checks the reproducers until one fails and the classifier gives that failure to this issue. A record with no symptom
/// has nothing to classify by, so any failure of its file counts. If the user has named a build of one of an oracle's
/// tools, only that is tried. Otherwise each build at hand is, and the newest release of a project comes first.
Result<IssueReplay> replay_issue(Workers& workers, const triage::KnownIssue& issue, const IssueFiles& files,
                                 const OracleOptions& options);

/// Checks an issue's source on the build where its reproducer has failed, and with the same oracle unless the source
/// names its own. No cure applies to source, so a failure counts if its kind is one that the record lists. If there is
/// none, the result says why.
std::expected<Failure, FromSource> replay_source(Workers& workers, const triage::KnownIssue& issue, const Path& source,
                                                 const Selection& shown);

} // namespace ravel::harness
