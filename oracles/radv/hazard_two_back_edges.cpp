#include "oracles/amdgpu/loader/machine.h"
#include "oracles/emulator/hazard_sgpr_reads.h"
#include "oracles/radv/chips.h"
#include "oracles/radv/code_paths.h"
#include "oracles/radv/cures.h"
#include "oracles/radv/listing.h"
#include "support/text.h"

#include <set>

namespace ravel::cures {
namespace {

using amdgpu::HazardFacts;
using amdgpu::ScalarSet;
using radv::Search;

/// A scalar instruction's write is done once this many other scalar instructions have followed it.
constexpr uint32_t write_span = 11;

/// Looks for a hazard of gfx12's SGPR reads, on the paths that take a limited number of back edges.
class HazardSearch {
public:
  HazardSearch(const amdgpu::Kernel& kernel, const radv::Code& code, uint32_t max_back_edges)
      : kernel_(kernel), code_(code), max_back_edges_(max_back_edges) {}

  Search run() const {
    std::vector<Visit> work;
    for (const auto& [place, read] : earlier_reads()) {
      const HazardFacts& facts = code_.at(place.first)->hazards;
      if (facts.unit != HazardFacts::Unit::Scalar || (facts.scalar_writes & read).none())
        continue;
      Visit& visit = work.emplace_back(Visit{place});
      visit.hazards.step_gfx12(
          {.unit = HazardFacts::Unit::Vector, .traits = HazardFacts::IsRemembered, .remembered = read});
    }
    for (uint64_t steps = 0; !work.empty(); ++steps) {
      if (steps == radv::max_search_steps)
        return Search::GaveUp;
      Visit visit = work.back();
      work.pop_back();
      const HazardFacts& facts = code_.at(visit.place.first)->hazards;
      if (visit.hazards.step_gfx12(facts) != nullptr)
        return Search::FoundHazard;
      visit.scalar_instructions += facts.unit == HazardFacts::Unit::Scalar ? 1 : 0;
      if (visit.scalar_instructions <= write_span && !facts.drains(HazardFacts::SaSdst))
        for (const Place& next : places_after(visit.place))
          work.push_back({next, visit.scalar_instructions, visit.hazards});
    }
    return Search::FoundNone;
  }

private:
  /// An instruction's offset, and the number of back edges on the way to it.
  using Place = std::pair<uint64_t, uint32_t>;
  /// A place on a path that starts with a write.
  struct Visit {
    Place place;
    uint32_t scalar_instructions = 0;
    amdgpu::SgprReads hazards;
  };

  /// ACO's number for the block at an offset. A latch may stand before its header, but has the higher number.
  uint64_t block_at(uint64_t offset) const {
    const auto after = kernel_.functions.upper_bound(offset);
    return after == kernel_.functions.begin() ? 0 : parse_unsigned(std::prev(after)->second.substr(2)).value_or(0);
  }

  std::vector<Place> places_after(const Place& place) const {
    std::vector<Place> places;
    for (const uint64_t next : radv::successors(place.first, *code_.at(place.first))) {
      const bool is_back = kernel_.functions.contains(next) && block_at(next) <= block_at(place.first);
      if (const uint32_t taken = place.second + (is_back ? 1 : 0); code_.contains(next) && taken <= max_back_edges_)
        places.emplace_back(next, taken);
    }
    return places;
  }

  /// For each place, the SGPRs that a vector instruction has read at the start of some path to it.
  std::map<Place, ScalarSet> earlier_reads() const {
    std::map<Place, ScalarSet> reads;
    std::set<Place> work;
    for (const auto& [offset, instruction] : code_)
      work.emplace(offset, 0);
    while (!work.empty()) {
      const Place place = work.extract(work.begin()).value();
      const ScalarSet after = reads[place] | code_.at(place.first)->hazards.remembered;
      for (const Place& next : places_after(place))
        if (ScalarSet& known = reads[next]; (after & ~known).any()) {
          known |= after;
          work.insert(next);
        }
    }
    return reads;
  }

  const amdgpu::Kernel& kernel_;
  const radv::Code& code_;
  uint32_t max_back_edges_;
};

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  const amdgpu::Chip& chip = radv::family_of(request.settings.at("chip")).chip;
  if (chip.generation != 12 || request.settings.at("waits") == "forced" ||
      !has_only_hazards_across_back_edges(radv_listing(oracle, request), chip))
    return false;
  request.settings["waits"] = "forced";
  return true;
}

} // namespace

bool has_only_hazards_across_back_edges(std::string_view listing, const amdgpu::Chip& chip) {
  // This is more than a path needs to go round every loop of a deep nest.
  constexpr uint32_t many_back_edges = 8;
  const auto shader = radv::read_shader(listing, chip);
  if (!shader)
    return false;
  amdgpu::Machine machine;
  const radv::Code code = radv::decode(shader->kernel, machine.decoder(shader->kernel.target()));
  return HazardSearch(shader->kernel, code, 1).run() == Search::FoundNone &&
         HazardSearch(shader->kernel, code, many_back_edges).run() == Search::FoundHazard;
}

/// ACO goes over each loop only once more to find the hazards that cross its back edge, so it misses one that needs two
/// back edges. This forces all waits, if the code has such a hazard of an SGPR and none that needs fewer.
oracles::Cure hazard_two_back_edges() { return {.name = "hazard-two-back-edges", .adjust = adjust}; }

} // namespace ravel::cures
