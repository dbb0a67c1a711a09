#pragma once

#include "support/descriptor.h"
#include "support/files.h"

namespace ravel::harness::conformance {

/// Makes a folder ready for a run, and keeps others out of it for as long as the result lives. An earlier conformance
/// run there is dropped. A folder that is in use, or that holds anything else, is refused.
Result<Descriptor> claim_folder(const Path& folder);

} // namespace ravel::harness::conformance
