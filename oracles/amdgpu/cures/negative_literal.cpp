#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool moves_negative_literal(const std::string& line) {
  constexpr std::string_view high_word = ", 0xffffffff";
  const size_t at = line.find(high_word);
  return line.starts_with("s_mov_b64") && at != std::string::npos && line.size() >= at + high_word.size() + 8;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  return std::ranges::any_of(listing(oracle, request), moves_negative_literal) &&
         add_flag(request, "-disable-peephole");
}

} // namespace

/// `peephole-opt` turns a copy of a negative 64-bit constant into an `s_mov_b64`, whose literal of 32 bits the hardware
/// extends with zeros. Where the assembly has such a move, this leaves out that pass.
oracles::Cure negative_literal() { return {.name = "negative-literal", .adjust = adjust}; }

} // namespace ravel::cures
