#pragma once

// Lists of known issues as TOML files. A path in one is taken from the file's folder.

#include "oracles/triage/known_issues.h"

namespace ravel::triage {

/// The newest version of the format of docs/known-issues.md.
constexpr int64_t known_issues_format_version = 2;

Result<KnownList> read_known_list(const Path& file);
Result<KnownList> parse_known_list(std::string_view text, const Path& file);

/// An entry as it stands in `file`, from its `[[issue]]` line on. The issue must have one symptom, with no cure.
std::string entry_text(const KnownIssue& issue, const Path& file);
std::string entry_text(const Expectation& expectation);

/// A list's text in the newest format, ending in a newline, and so ready for an entry to be added. Empty text is a new
/// list.
Result<std::string> ready_for_entries(std::string text, const Path& file);

} // namespace ravel::triage
