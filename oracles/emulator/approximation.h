#pragma once

// The hardware's reciprocals, roots, powers and logarithms are only near the truth, and AMD does not say on which side.
// So a failure in which one of them took part proves something only if their errors cannot explain it.
//
// The dispatch is run with exactly rounded results first, and if that is right, it is right. Otherwise it is repeated
// with every such result as far from zero as it may be, and then as near to zero as it may be. Errors of mixed
// directions are not tried.

#include "oracles/emulator/dispatch.h"

namespace ravel::amdgpu {

constexpr std::string_view depends_on_approximation =
    "the result depends on how the hardware rounds an approximate instruction";

/// `repeat` runs the dispatch with errors of the sign that it is given.
///
/// A stop is kept if it recurs in each run. Wrong words are kept if each run gets them wrong, and the other words are
/// put right, so that a judge names a word that is always wrong. If nothing is kept, the dispatch stops as unsupported.
Completion allow_for_approximation(Completion exact, const Dispatch& dispatch,
                                   const std::function<Completion(int error_sign)>& repeat);

} // namespace ravel::amdgpu
