#pragma once

#include "support/files.h"

namespace ravel::harness {

/// The folder that holds `corpus/` and `.targets/`: an installation's `share/ravel`, or else the checkout that this was
/// built from.
Path home_folder();

} // namespace ravel::harness
