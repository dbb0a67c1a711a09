#include "harness/findings/known_entry.h"

#include "ir/print.h"
#include "oracles/triage/known_issues.h"
#include "oracles/triage/signature.h"

#include <algorithm>

namespace ravel::harness {

Result<bool> add_known_issue(const Path& list, const Finding& finding, ir::Case reduced) {
  if (finding.internal())
    return error("{} is a fault in Ravel itself, and cannot be a known issue", finding.id);
  if (std::error_code status; std::filesystem::exists(list, status)) {
    RAVEL_LET(issues, triage::read_known_issues(list));
    if (std::ranges::count(issues, finding.id, &triage::KnownIssue::id) != 0)
      return false;
  }

  const oracles::Outcome& outcome = finding.outcome;
  // One signature covers all three.
  const std::vector wrong_code{oracles::Kind::WrongResult, oracles::Kind::Poison, oracles::Kind::Hang};
  const triage::KnownIssue issue{.id = finding.id,
                                 .summary = finding.signature,
                                 .oracles = {finding.selection.choice.name},
                                 .kinds = triage::is_wrong_code(outcome) ? wrong_code : std::vector{outcome.kind},
                                 .blame = {outcome.blame},
                                 .signature = finding.signature,
                                 .versions = finding.version,
                                 .reproducer = list.parent_path() / "reproducers" / (finding.id + ".rvl")};
  reduced.oracle = finding.selection.choice;
  RAVEL_TRY(make_folders(issue.reproducer.parent_path()));
  RAVEL_TRY(write_file(issue.reproducer, print(reduced)));
  RAVEL_TRY(append_known_issue(list, issue));
  return true;
}

} // namespace ravel::harness
