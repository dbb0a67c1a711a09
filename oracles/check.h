#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// With `Skip`, a failure is blamed on the step where it showed, and may be Ravel's own.
enum class Blame : uint8_t { Find, Skip };

/// With `Afresh`, the run that gives the verdict starts each external tool in the usual way, and not from a snapshot.
enum class Loading : uint8_t { Once, Afresh };

/// Runs a plan in this process. After a failure it runs the stages again, evaluating each output, and blames the
/// first that is wrong. If Ravel owns that stage, the verdict is `internal`.
Outcome run_plan(const Plan& plan, const Input& input, Blame blame = Blame::Find, Loading loading = Loading::Once);

/// The wall-clock time that this process has spent in finding blames.
double blame_seconds();

/// The output of the last stage called `stage`.
OrOutcome<ArtifactPtr> run_until(const Plan& plan, const Input& input, std::string_view stage);

/// The output of each stage that changes something, named as in `stage-2-spirv.spv`. It stops at the first stage that
/// fails, and does not run a stage that may have caused `failure` by crashing or hanging.
std::vector<InputFile> intermediate_files(const Plan& plan, const Input& input, const Outcome& failure);

/// The oracle's plan, or a skip if its build lacks a setting's value, or the input is a case beyond its limits.
OrOutcome<Plan> make_plan(Oracle& oracle, const Request& request);

/// Makes the oracle's plan for the request, and runs it.
Outcome check(Oracle& oracle, const Request& request);

} // namespace ravel::oracles
