#include "oracles/amdgpu/loader/machine.h"
#include "oracles/emulator/hazard_forwarding.h"
#include "oracles/radv/chips.h"
#include "oracles/radv/code_paths.h"
#include "oracles/radv/cures.h"
#include "oracles/radv/listing.h"

namespace ravel::cures {
namespace {

using amdgpu::HazardFacts;
using radv::Code;
using radv::Search;

/// The most vector instructions that a forwarding hazard spans, from its first write to its read.
constexpr uint32_t hazard_span = 9;

/// Looks for a forwarding hazard on every path that runs no instruction more than `max_visits` times.
Search find_hazard(const Code& code, uint32_t lanes, ptrdiff_t max_visits) {
  /// An instruction to visit, and the path before it.
  struct Visit {
    uint64_t offset = 0;
    size_t path_length = 0;
    uint32_t vector_instructions = 0;
    amdgpu::Forwarding forwarding;
  };
  std::vector<Visit> work;
  for (const auto& [offset, instruction] : code)
    if (instruction->hazards.unit == HazardFacts::Unit::Vector)
      work.push_back({offset});
  std::vector<uint64_t> path;
  for (uint64_t steps = 0; !work.empty(); ++steps) {
    if (steps == radv::max_search_steps)
      return Search::GaveUp;
    Visit visit = work.back();
    work.pop_back();
    path.resize(visit.path_length);
    const auto found = code.find(visit.offset);
    if (found == code.end() || std::ranges::count(path, visit.offset) == max_visits)
      continue;
    const HazardFacts& facts = found->second->hazards;
    if (visit.forwarding.step(facts, lanes) != nullptr)
      return Search::FoundHazard;
    visit.vector_instructions += facts.unit == HazardFacts::Unit::Vector ? 1 : 0;
    if (visit.vector_instructions == hazard_span || facts.drains(HazardFacts::VaVdst))
      continue;
    path.push_back(visit.offset);
    for (const uint64_t next : radv::successors(visit.offset, *found->second))
      work.push_back({next, path.size(), visit.vector_instructions, visit.forwarding});
  }
  return Search::FoundNone;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  const amdgpu::Chip& chip = radv::family_of(request.settings.at("chip")).chip;
  if (chip.generation != 11 || request.settings.at("waits") == "forced" ||
      !has_only_hazards_round_loops(radv_listing(oracle, request), chip))
    return false;
  request.settings["waits"] = "forced";
  return true;
}

} // namespace

bool has_only_hazards_round_loops(std::string_view listing, const amdgpu::Chip& chip) {
  const auto shader = radv::read_shader(listing, chip);
  if (!shader)
    return false;
  amdgpu::Machine machine;
  const amdgpu::Target target = shader->kernel.target();
  const Code code = radv::decode(shader->kernel, machine.decoder(target));
  return find_hazard(code, target.lanes, 1) == Search::FoundNone &&
         find_hazard(code, target.lanes, 2) == Search::FoundHazard;
}

/// To find a forwarding hazard, ACO searches back from the reader, and passes each loop's header only once. So it
/// misses a hazard that spans a whole round of a loop. This forces all waits, if the code has such a hazard and no
/// other.
oracles::Cure hazard_round_loop() { return {.name = "hazard-round-loop", .adjust = adjust}; }

} // namespace ravel::cures
