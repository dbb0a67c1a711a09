#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

namespace ravel::cures {
namespace {

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  const std::string& cpu = request.settings.at("cpu");
  const auto permutes = [](const std::string& line) { return line.starts_with("ds_permute_b32"); };
  if (request.settings.at("waves") == "loops" || request.settings.at("wave") != "64" ||
      (!cpu.starts_with("gfx10") && !cpu.starts_with("gfx11")) ||
      std::ranges::none_of(listing(oracle, request), permutes))
    return false;
  request.settings["waves"] = "loops";
  return true;
}

} // namespace

/// `llvm.amdgcn.wave.reduce` joins the halves of a wave with `ds_permute_b32`, which on gfx10 and gfx11 moves data only
/// within each half. Where the assembly has that instruction, this spells reductions without the intrinsic.
oracles::Cure permute_across_halves() { return {.name = "permute-across-halves", .adjust = adjust}; }

} // namespace ravel::cures
