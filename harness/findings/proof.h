#pragma once

#include "harness/findings/finding_folder.h"
#include "harness/workers/workers.h"

namespace ravel::harness {

/// Gives a finding all that a maintainer needs: its trials, a reproducer that holds only what the failure needs, and
/// the evidence. Once the workers are stopping, the rest is left out, and the reproducer may be too.
void add_proof(Workers& workers, FindingFiles& files);

} // namespace ravel::harness
