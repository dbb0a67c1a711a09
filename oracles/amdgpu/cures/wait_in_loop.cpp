#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

namespace ravel::cures {
namespace {

bool has_barrier_in_loop(const std::vector<std::string>& lines) {
  bool in_loop = false;
  for (const std::string& line : lines) {
    if (line.starts_with(".LBB") || line.starts_with("; %bb."))
      in_loop = false;
    in_loop |= line.contains("in Loop: Header") || line.contains("Loop Header: Depth");
    if (in_loop && line.starts_with("s_barrier"))
      return true;
  }
  return false;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  return has_barrier_in_loop(listing(oracle, request)) && add_flag(request, "-mattr=+precise-memory");
}

} // namespace

/// A fence's wait is deleted if nothing is in flight when a loop is entered, though a store may be in flight in a later
/// iteration. Where the assembly has a barrier in a loop, this waits after every access.
oracles::Cure wait_in_loop() { return {.name = "wait-in-loop", .adjust = adjust}; }

} // namespace ravel::cures
