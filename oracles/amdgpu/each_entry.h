#pragma once

#include "oracles/amdgpu/entries.h"
#include "oracles/amdgpu/reference.h"

namespace ravel::amdgpu {

/// Judges one code object by each of the entries of the request's module. It passes only if they all do.
///
/// With several entries, the detail has a line `kernel @NAME: REASON` or `function @NAME: REASON` for each one that has
/// not passed. The request and the machine must outlive the reference.
oracles::OrOutcome<Reference> entries_reference(const oracles::Request& request, std::vector<Entry> entries,
                                                Machine& machine, const Chip& chip);

/// Like `entries_reference`, with the module's kernels as the entries.
oracles::OrOutcome<Reference> kernels_reference(const oracles::Request& request, Machine& machine, const Chip& chip);

/// Refuses the settings `kernel`, `launch` and `args` unless they fit the module. If neither `launch` nor `args` is
/// given, a kernel that cannot be launched is not refused, but is undecided.
Result<> admit_calls(const oracles::Artifact& module, std::span<const Entry> entries, oracles::Settings settings);

} // namespace ravel::amdgpu
