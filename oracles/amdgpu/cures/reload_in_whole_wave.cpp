#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

namespace ravel::cures {
namespace {

/// An epilogue also reloads with every lane on, and rightly so. Only a wave operation goes on to a DPP instruction.
bool reloads_in_wave_operation(const std::vector<std::string>& lines) {
  bool whole_wave = false;
  bool reloaded = false;
  for (const std::string& line : lines) {
    if (line.contains("exec")) {
      whole_wave = line.starts_with("s_or_saveexec") && line.ends_with(", -1");
      reloaded = false;
    }
    reloaded |= whole_wave && line.ends_with("Folded Reload");
    if (reloaded && line.contains("_dpp "))
      return true;
  }
  return false;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  const auto registers = request.settings.find("registers");
  if (registers == request.settings.end() || registers->second == "all" ||
      !reloads_in_wave_operation(listing(oracle, request)))
    return false;
  registers->second = "all";
  return true;
}

} // namespace

/// The operand of a wave operation is reloaded after every lane has been switched on, over what the waiting lanes hold
/// in that VGPR. Where the assembly shows that, this lifts the limit on registers.
oracles::Cure reload_in_whole_wave() { return {.name = "reload-in-whole-wave", .adjust = adjust}; }

} // namespace ravel::cures
