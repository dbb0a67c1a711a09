#pragma once

#include "oracles/form.h"

namespace ravel::spirv {

/// The lines of a reproducer that run the settings' passes, or their command.
oracles::ToolScript optimizer_script(const oracles::Settings& settings, const std::string& environment,
                                     const oracles::Outcome& failure);

} // namespace ravel::spirv
