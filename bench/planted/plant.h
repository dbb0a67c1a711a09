#pragma once

#include "bench/planted/fault.h"

namespace ravel::planted {

std::vector<Fault> all_faults();
std::string_view name(Theme theme);

/// All the registered oracles, with the fault planted in the target of the one that it names.
std::vector<oracles::OracleInfo> oracles_with(const Fault& fault);

} // namespace ravel::planted
