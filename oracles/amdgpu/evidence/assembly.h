#pragma once

// Comparisons of llc's listings.

#include "oracles/amdgpu/evidence/story.h"

namespace ravel::amdgpu {

/// Only the labels and the instructions of a listing.
std::string code_lines(std::string_view assembly);

/// The difference as `diff -u` prints it, without the names of files. It is empty if `diff` cannot be run.
std::string unified_diff(std::string_view before, std::string_view after, uint32_t context);
/// The code round each of the sites, with the first site marked.
std::string code_round(std::string_view code, std::span<const Site> sites);
/// Only the hunks of a difference from `code` that lie near one of the sites.
std::string hunks_round(std::string_view changes, std::string_view code, std::span<const Site> sites);
/// How many lines of code two listings differ in. A line that differs only in its registers counts for little.
size_t distance(std::string_view code, std::string_view other);

/// FileCheck's lines that reject the shortest run of instructions, round one of the sites, that no right listing has.
/// They are for the output of `llc -asm-verbose=false`. There are none if there is no site.
std::string rejecting_checks(std::string_view code, std::span<const Site> sites, std::span<const std::string> right);

} // namespace ravel::amdgpu
