#pragma once

#include "ir/case.h"
#include "oracles/outcome.h"

#include <set>

namespace ravel::triage {

/// Whether the failure is an assertion that stands for one bug, whichever pass meets it. One in a container or a cast
/// does not, since every kind of bug ends there.
bool is_own_assertion(const oracles::Outcome& outcome);

/// Wrong results, poison, and hangs of the compiled program. One miscompile shows as any of them, by the luck of its
/// inputs, and their messages say nothing about the cause.
bool is_wrong_code(const oracles::Outcome& outcome);

/// A message without what varies from case to case: numbers, the names of values and blocks, punctuation, and
/// repeats of a word.
std::string normalise(std::string_view message);

/// What went wrong and where, with nothing from the case, as in `wrong code in fix-irreducible`.
std::string symptom(const oracles::Outcome& outcome);

/// Whether a reduced case still fails as the original did: the same verdict, kind, symptom and frame. Both
/// outcomes must be from one build.
bool fails_alike(const oracles::Outcome& original, const oracles::Outcome& candidate);

/// Whether the message says so much about a failure's cause that another failure with the same message has the same
/// cause. A bare signal or a timeout does not, nor does anything that the compiled program did.
bool has_telling_message(const oracles::Outcome& outcome);

/// The kinds of control flow and of data that a case has, such as `loop` and `i64`.
std::set<std::string> features(const ir::Case& subject);

/// The name of a cause, as far as a reduced failure shows it. It names the project and not the oracle, so that a pass's
/// bug is one finding whichever oracle meets it. `needs` tell apart the causes of one symptom, as do the features and
/// settings that reduction could not remove from wrong code.
std::string signature(std::string_view project, const oracles::Outcome& outcome, const std::set<std::string>& needs);

/// The oracle's project, unless the failure names its own, as in `SPIRV-Cross or glslang`.
std::string blamed_projects(std::string_view project, const oracles::Outcome& outcome);

} // namespace ravel::triage
