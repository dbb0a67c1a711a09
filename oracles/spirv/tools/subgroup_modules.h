#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// What the tools need to know of modules with subgroup operations. The words need not be a valid module.

namespace ravel::spirv {

/// Whether the module has subgroup operations, and each row of its group is whole subgroups of this size.
bool fills_subgroups(std::span<const uint32_t> module, uint32_t size);

// SPIRV-Tools before 2024.1 does not know SPV_KHR_maximal_reconvergence. The functions below let such a build work on
// the rest of a module.

/// Removes the execution mode, and says whether there was one.
bool remove_reconvergence(std::vector<uint32_t>& module);
/// Removes the execution mode from assembly text, and says whether there was one.
bool remove_reconvergence(std::string& text);
/// Each puts the mode after the first execution mode, for the same entry point.
void add_reconvergence(std::vector<uint32_t>& module);
void add_reconvergence(std::string& text);

} // namespace ravel::spirv
