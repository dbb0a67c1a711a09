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

/// Removes the execution mode from every entry point, and says whether one had it.
bool remove_reconvergence(std::vector<uint32_t>& module);
/// Each replaces the mode with one that every build knows and no shader may have, and says whether it was there.
bool disguise_reconvergence(std::vector<uint32_t>& module);
bool disguise_reconvergence(std::string& text);
/// Each undoes `disguise_reconvergence`, once the module has been assembled or disassembled.
void restore_reconvergence(std::vector<uint32_t>& module);
void restore_reconvergence(std::string& text);

} // namespace ravel::spirv
