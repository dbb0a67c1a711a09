#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

#include <map>

namespace ravel::cures {
namespace {

bool shares_whole_wave_register(const std::vector<std::string>& lines) {
  std::map<std::string, bool> written_by_whole_wave;
  bool whole_wave = false;
  for (const std::string& line : lines) {
    if (line.starts_with(".Lfunc_end"))
      written_by_whole_wave.clear();
    if (line.contains("exec"))
      whole_wave = line.starts_with("s_or_saveexec") && line.ends_with(", -1");
    if (!line.starts_with("v_accvgpr_write_b32 ") && !line.starts_with("v_accvgpr_mov_b32 "))
      continue;
    const std::string target = split(line, ' ').at(1);
    if (written_by_whole_wave.try_emplace(target, whole_wave).first->second != whole_wave)
      return true;
  }
  return false;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  return shares_whole_wave_register(listing(oracle, request)) && add_flag(request, sgprs_spill_to_scratch);
}

} // namespace

/// A function writes one AGPR both with every lane forced on, for the sake of SGPR spills, and under the usual EXEC.
/// The first kind of write destroys what inactive lanes hold there. Where the assembly shows that, this spills SGPRs to
/// scratch.
oracles::Cure whole_wave_agpr() { return {.name = "whole-wave-agpr", .adjust = adjust}; }

} // namespace ravel::cures
