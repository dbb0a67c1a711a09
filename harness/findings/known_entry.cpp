#include "harness/findings/known_entry.h"

#include "ir/print.h"
#include "oracles/triage/known_issues.h"
#include "oracles/triage/signature.h"
#include "support/user_files.h"

#include <algorithm>

namespace ravel::harness {

Result<bool> add_known_issue(const Path& list, const Finding& finding, ir::Case reduced) {
  if (finding.internal())
    return error("{} is a fault in Ravel itself, and cannot be a known issue", finding.id);
  const oracles::Outcome& outcome = finding.outcome;
  // One signature covers all three.
  const std::vector wrong_code{oracles::Kind::WrongResult, oracles::Kind::Poison, oracles::Kind::Hang};
  triage::KnownIssue issue{.id = finding.id,
                           .summary = finding.signature,
                           .oracles = {finding.selection.choice.name},
                           .kinds = triage::is_wrong_code(outcome) ? wrong_code : std::vector{outcome.kind},
                           .blame = {outcome.blame},
                           .signature = finding.signature,
                           .versions = finding.version};
  reduced.oracle = finding.selection.choice;
  const std::string reproducer = print(reduced);
  const Path folder = list.parent_path() / "reproducers";
  RAVEL_TRY(list.has_parent_path() ? make_folders(list.parent_path()) : Result<>());

  bool added = false;
  RAVEL_TRY(update_file(list, [&](const std::string& text) -> Result<std::string> {
    RAVEL_LET(issues, triage::parse_known_issues(text, list));
    if (std::ranges::count(issues, finding.id, &triage::KnownIssue::id) != 0)
      return text;
    // The user, or another list in this folder, may keep something else under the usual name.
    issue.reproducer = folder / (finding.id + ".rvl");
    for (int number = 2; holds_other_bytes(issue.reproducer, reproducer); ++number)
      issue.reproducer = folder / fmt::format("{}-{}.rvl", finding.id, number);
    RAVEL_TRY(make_folders(folder));
    RAVEL_TRY(write_file(issue.reproducer, reproducer));
    added = true;
    return with_known_issue(text, issue, list);
  }));
  return added;
}

} // namespace ravel::harness
