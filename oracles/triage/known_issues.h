#pragma once

#include "oracles/outcome.h"
#include "oracles/triage/traits.h"
#include "support/files.h"

namespace ravel::triage {

/// The newest version of the format of docs/known-issues.md.
constexpr int64_t known_issues_format_version = 1;

struct KnownIssue {
  std::string id;
  std::string summary;

  // A failure matches if it meets all of these.
  std::vector<std::string> oracles;
  std::vector<oracles::Kind> kinds;
  /// Several, where passes share the faulty code.
  std::vector<std::string> blame;
  /// A part of the message.
  std::string message;
  /// A part of the lines that follow it.
  std::string detail;
  ir::Settings settings;
  /// Its reduced case has each of them.
  Traits traits;
  /// The whole signature of the reduced failure.
  std::string signature;
  /// If there are any, the entry is an expectation: it speaks of these conformance tests alone, and `matches` nothing.
  std::vector<std::string> tests;

  /// For people. The reproducer, not a version number, decides whether the issue applies to a build.
  std::string versions;
  std::string upstream;
  Path reproducer;
  /// Most generated cases leave these out, where the oracle and settings match.
  ir::ShapeSet avoid;
  /// The lines of its file that it stands on, counting from 1.
  uint32_t first_line = 0;
  uint32_t last_line = 0;

  bool blames(std::string_view pass) const;
  bool concerns(const ir::OracleChoice& choice) const;
  /// Everything but the traits and the signature.
  bool has_symptom(const ir::OracleChoice& choice, const oracles::Outcome& outcome) const;
  bool matches(const ir::OracleChoice& choice, const oracles::Outcome& outcome, const Traits& reduced,
               std::string_view reduced_signature) const;
};

/// A reproducer's path is taken from the file's folder.
Result<std::vector<KnownIssue>> read_known_issues(const Path& file);
Result<std::vector<KnownIssue>> parse_known_issues(std::string_view text, const Path& file);
/// An entry as it stands in `file`, from its `[[issue]]` line on.
std::string known_issue_text(const KnownIssue& issue, const Path& file);
/// The text of a list with an entry added at its end. Empty text is a new list.
Result<std::string> with_known_issue(std::string text, const KnownIssue& issue, const Path& file);

} // namespace ravel::triage
