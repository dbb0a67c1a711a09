#include "oracles/amdgpu/spill_signs.h"

#include "support/text.h"

#include <map>

namespace ravel::amdgpu {

bool defines_spill_register_in_loop(std::string_view assembly) {
  bool in_loop = false;
  for (const std::string& line : split(assembly, '\n')) {
    if (line.starts_with(".LBB") || line.starts_with("; %bb."))
      in_loop = false;
    in_loop |= line.contains("in Loop:") || line.contains("Loop Header:");
    if (in_loop && line.starts_with("; implicit-def:") && line.contains("SGPR spill to VGPR lane"))
      return true;
  }
  return false;
}

bool spills_with_no_lanes(std::string_view assembly) {
  bool no_lanes = false;
  for (const std::string& line : split(assembly, '\n')) {
    // Other branches lead to a label.
    if (line.contains("exec") || line.starts_with(".LBB") || line.starts_with("s_branch") ||
        line.starts_with("s_endpgm") || line.starts_with("s_setpc"))
      no_lanes = line.starts_with("s_cbranch_execnz");
    if (no_lanes && line.ends_with("Folded Spill"))
      return true;
  }
  return false;
}

bool shares_whole_wave_register(std::string_view assembly) {
  std::map<std::string, bool> written_by_whole_wave;
  bool whole_wave = false;
  for (const std::string& line : split(assembly, '\n')) {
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

} // namespace ravel::amdgpu
