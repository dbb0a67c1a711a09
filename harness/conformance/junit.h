#pragma once

#include "harness/conformance/results.h"

namespace ravel::harness::conformance {

/// JUnit XML, with a suite for each configuration. It has a failure or an error exactly if the run is not green.
std::string junit_xml(const Results& results);

} // namespace ravel::harness::conformance
