#pragma once

#include "ir/shapes.h"
#include "oracles/outcome.h"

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

/// Whether a reduced case still fails as the original did: the same verdict, kind and symptom.
bool fails_alike(const oracles::Outcome& original, const oracles::Outcome& candidate);

/// What of a graph keeps apart the causes of wrong code with this blame. For a stage it is the hardest control flow:
/// `irreducible`, `loop` or `acyclic`. A named pass has fewer causes, and gets only `cyclic` or `acyclic`; but a pass
/// whose job is irreducible cycles gets the way in which the cycle's entries are reached.
std::string_view graph_class(ir::ShapeSet shapes, const oracles::Outcome& outcome);

/// The name of a cause, as far as a reduced failure shows it. It names the project and not the oracle, so that a pass's
/// bug is one finding whichever oracle meets it.
///
/// `reduced` is null if the input is not a case. `settings` are those that reduction could not make the simplest.
std::string signature(std::string_view version, const oracles::Outcome& outcome, const ir::Case* reduced,
                      const ir::Settings& settings);

} // namespace ravel::triage
