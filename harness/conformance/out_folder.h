#pragma once

#include "support/descriptor.h"
#include "support/files.h"

namespace ravel::harness::conformance {

/// Makes a folder ready for a run, and keeps others out of it for as long as the result lives. An earlier conformance
/// run there is dropped. A folder that is in use, or that holds anything else, is refused.
Result<Descriptor> claim_folder(const Path& folder);

/// This is for a run that could not start. If the folder has an earlier run's results, they stay, but are no longer
/// green.
Result<> mark_as_superseded(const Path& folder, const std::string& problem);

} // namespace ravel::harness::conformance
