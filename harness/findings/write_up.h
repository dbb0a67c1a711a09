#pragma once

#include "harness/findings/dossier.h"

namespace ravel::harness {

/// `report.md`: the finding as a report for the upstream tracker.
std::string write_up(const Dossier& dossier);

} // namespace ravel::harness
