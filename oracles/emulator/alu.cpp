#include "oracles/emulator/alu.h"

#include "support/assert.h"
#include "support/text.h"

#include <map>

namespace ravel::amdgpu {

std::vector<const AluRow*> alu_rows() {
  std::vector<const AluRow*> all;
  for (const auto family : {scalar_rows(), vector_rows(), element_rows(), compare_rows(), float_rows(),
                            conversion_rows(), approximate_rows()})
    for (const AluRow& row : family)
      all.push_back(&row);
  return all;
}

const AluRow* find_alu_row(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string, const AluRow*, std::less<>> all;
    for (const AluRow* row : alu_rows())
      for (const std::string& alias : split(row->names, ' ')) {
        RAVEL_ASSERT(!all.contains(alias));
        all[alias] = row;
      }
    return all;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

Flagged<uint64_t> undefined_result(const AluRow& row, const Sources& bits, Sources undefined) {
  uint64_t any = 0;
  uint32_t doubtful = 0;
  for (uint32_t n = 0; n < row.arity; ++n) {
    undefined[n] &= low_bits(row.sources[n].bits);
    any |= undefined[n];
    doubtful |= uint32_t{undefined[n] != 0} << n;
  }
  if (any == 0)
    return {0, false};
  if (row.spread != Spread::Bits)
    return {(row.spread == Spread::Upward ? any | -any : ~uint64_t{0}) & low_bits(row.result_bits), true};

  // Each result bit depends on at most one bit of each source, so flipping every subset of the sources tries every
  // possibility.
  const Flagged<uint64_t> actual = row.one(bits);
  Flagged<uint64_t> changed{0, false};
  for (uint32_t subset = doubtful; subset != 0; subset = (subset - 1) & doubtful) {
    Sources flipped = bits;
    for_lanes_in(subset, [&](uint32_t n) { flipped[n] ^= undefined[n]; });
    const Flagged<uint64_t> other = row.one(flipped);
    changed.bits |= other.bits ^ actual.bits;
    changed.flag |= other.flag != actual.flag;
  }
  return changed;
}

} // namespace ravel::amdgpu
