#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

#include <algorithm>
#include <set>

namespace ravel::cures {
namespace {

/// Whether a loop spills to a VGPR that has no `implicit-def` outside all loops. This looks for the missing mark and
/// not for the one within a loop, since after a register has been split, the assembly no longer says what that mark is
/// for.
bool defines_spill_register_in_loop(const std::vector<std::string>& lines) {
  std::set<std::string> defined_outside;
  std::set<std::string> written_inside;
  bool in_loop = false;
  for (const std::string& line : lines) {
    if (line.starts_with(".Lfunc_end")) {
      if (!std::ranges::includes(defined_outside, written_inside))
        return true;
      defined_outside.clear();
      written_inside.clear();
    }
    if (line.starts_with(".LBB") || line.starts_with("; %bb."))
      in_loop = false;
    in_loop |= line.contains("in Loop:") || line.contains("Loop Header:");
    if (!in_loop && line.starts_with("; implicit-def: $vgpr") && line.ends_with("SGPR spill to VGPR lane"))
      defined_outside.insert(fmt::format("v{},", split(line.substr(line.find("vgpr") + 4), ' ').at(0)));
    if (in_loop && line.starts_with("v_writelane_b32 "))
      written_inside.insert(split(line, ' ').at(1));
  }
  return false;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  return defines_spill_register_in_loop(listing(oracle, request)) && add_flag(request, sgprs_spill_to_scratch);
}

} // namespace

/// The VGPR that holds SGPR spills is marked as undefined in a block of a loop, so they are lost on the back edge.
/// Where the assembly shows that, this spills them to scratch.
oracles::Cure spill_register_in_loop() { return {.name = "spill-register-in-loop", .adjust = adjust}; }

} // namespace ravel::cures
