#pragma once

#include "oracles/check.h"

namespace ravel::oracles {

struct Cured {
  Outcome outcome;
  /// The names of the cures that found something to change.
  std::vector<std::string> applied;
};

/// Checks a case with some of its oracle's cures. If the last of them changes nothing, the outcome is a skip, since the
/// caller has seen that check already. With `all_optional`, the case is checked however many of the cures apply.
Cured check_cured(Oracle& oracle, const OracleInfo& info, Request request, std::span<const std::string> cures,
                  Blame blame, bool all_optional);

/// The case after a cure that rewrites cases. It is absent if there is nothing to rewrite, or if a lane of the result
/// does not finish.
std::optional<Input> rewritten(const Cure& cure, ir::Case subject);

/// The request for a user's file, with those parts of a cure applied that need no case. It is absent if they cannot
/// apply.
std::optional<Request> cured_file(const Cure& cure, Oracle& oracle, Request request);

/// The oracle's cure of that name, or null.
const Cure* find_cure(const OracleInfo& info, std::string_view name);

} // namespace ravel::oracles
