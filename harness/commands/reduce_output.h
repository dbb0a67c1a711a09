#pragma once

// The folder of one finding, as `ravel reduce` and `ravel known report` claim it and announce it.

#include "harness/commands/command.h"
#include "harness/findings/finding.h"
#include "support/descriptor.h"

namespace ravel::harness {

/// A folder that is empty and writable. No other run of Ravel uses it while this lives.
struct Destination {
  Path folder;
  Descriptor lock;
};

/// Refuses to mix a finding into a folder that holds other things.
Result<> check_destination(const Path& folder);

/// Makes sure, before the work starts, that its result can be kept. If `out` is empty, the folder is a new one that is
/// named after `stem`.
Result<Destination> claim_destination(const Path& out, std::string_view stem);

/// Prints what `finding.json` holds, with the folder's path.
void print_finding_json(const Finding& finding, const Path& folder);

} // namespace ravel::harness
