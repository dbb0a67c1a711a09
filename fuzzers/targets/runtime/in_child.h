#pragma once

#include "oracles/cured_check.h"
#include "support/json.h"

namespace ravel::fuzzers {

struct ChildCheck {
  oracles::Cured answer;
  /// Whether the child ended without an answer, so that the outcome is its crash or hang.
  bool died = false;
};

void to_json(Json& out, const ChildCheck& checked);
void from_json(const Json& in, ChildCheck& checked);

/// Runs a check in a forked copy of this process, whose death neither the engine nor a sanitizer reports. A crash at a
/// bad address has a frame, which means something only to this build. Without `seconds`, there is no limit on time.
ChildCheck in_child(const std::function<oracles::Cured()>& check, std::optional<double> seconds);

} // namespace ravel::fuzzers
