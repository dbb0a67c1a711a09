#pragma once

// A bug that ordinary source reaches is fixed first, so a finding's case is also written as source and sent through a
// default pipeline. Source may well meet some other bug, and a report that led with that would mislead. So a failure
// counts only if it is in the same project, with the same symptom, and one of these holds too:
//
// - The same pass is blamed, or the message is one that tells its cause.
// - Each lane's wrong output is the same, or the reduced case itself fails with the same message.
// - One cure removes both.
//
// It never counts if another known issue claims it.

#include "harness/findings/finding_folder.h"
#include "harness/findings/known_on_builds.h"

namespace ravel::harness {

/// Tries the reduced case and then the original, if the finding's oracle says how, and records what came of it. The
/// first failure that counts is reduced, within a campaign's limit on work, and is proved.
void try_from_source(Workers& workers, const KnownOnBuilds& known, FindingFiles& files);

/// Makes a proved finding from source a part of `files`, and returns the record of that. `evidence` is a clause that
/// says why the two are one bug.
FromSource attach_source(FindingFiles& files, FindingFiles source, std::string evidence);

} // namespace ravel::harness
