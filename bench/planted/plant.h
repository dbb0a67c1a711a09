#pragma once

#include "bench/planted/fault.h"

namespace ravel::planted {

std::vector<Fault> all_faults();
std::string_view name(Theme theme);

/// Every oracle, with the fault in the target of its own.
std::vector<oracles::OracleInfo> oracles_with(const Fault& fault);

} // namespace ravel::planted
