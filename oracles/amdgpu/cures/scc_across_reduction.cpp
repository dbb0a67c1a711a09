#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

namespace ravel::cures {
namespace {

bool starts_with_any(const std::string& line, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); });
}

/// Whether the code reads SCC after a reduction, before a compare or an addition has set it again. The loop of a
/// reduction clears one bit of a mask each time round, and ends with a branch on SCC. The sum of a uniform value needs
/// no loop, and counts the lanes.
bool reads_scc_of_reduction(const std::vector<std::string>& lines) {
  enum class Place : uint8_t { Elsewhere, InLoop, AfterReduction } place = Place::Elsewhere;
  for (const std::string& line : lines) {
    if (line.starts_with("s_bitset0"))
      place = Place::InLoop;
    else if ((place == Place::InLoop && line.starts_with("s_cbranch_scc")) || line.starts_with("s_bcnt1"))
      place = Place::AfterReduction;
    else if (place == Place::AfterReduction &&
             starts_with_any(line, {"s_cselect", "s_cbranch_scc", "s_addc", "s_subb", "s_add_co_ci", "s_sub_co_ci"}))
      return true;
    else if (place == Place::AfterReduction &&
             starts_with_any(line, {"s_cmp", "s_bitcmp", "s_add_u", "s_sub_u", "s_add_co_u", "s_sub_co_u"}))
      place = Place::Elsewhere;
  }
  return false;
}

/// Whether a select or a branch reads the carry of the sum of a uniform `i64`. That sum is a product with the count of
/// lanes, and ends with an addition of its own.
bool reads_carry_of_wide_sum(const std::vector<std::string>& lines) {
  enum class Place : uint8_t { Elsewhere, AfterCount, AfterProduct, AfterSum } place = Place::Elsewhere;
  for (const std::string& line : lines) {
    const bool adds = starts_with_any(line, {"s_add_u", "s_add_co_u"});
    if (line.starts_with("s_bcnt1"))
      place = Place::AfterCount;
    else if (place == Place::AfterCount && line.starts_with("s_mul_hi_u32"))
      place = Place::AfterProduct;
    else if (place == Place::AfterProduct && adds)
      place = Place::AfterSum;
    else if (place == Place::AfterSum && starts_with_any(line, {"s_cselect", "s_cbranch_scc"}))
      return true;
    else if (adds || starts_with_any(line, {"s_cmp", "s_bitcmp", "s_sub_u", "s_sub_co_u"}))
      place = Place::Elsewhere;
  }
  return false;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  if (request.settings.at("waves") == "loops")
    return false;
  const std::vector<std::string> lines = listing(oracle, request);
  if (!reads_scc_of_reduction(lines) && !reads_carry_of_wide_sum(lines))
    return false;
  request.settings["waves"] = "loops";
  return true;
}

} // namespace

/// `llvm.amdgcn.wave.reduce` becomes code that overwrites SCC, and does not say so. Where the assembly reads SCC
/// after such code with no compare between, this spells reductions without the intrinsic.
oracles::Cure scc_across_reduction() { return {.name = "scc-across-reduction", .adjust = adjust}; }

} // namespace ravel::cures
