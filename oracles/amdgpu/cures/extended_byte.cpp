#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  const auto extends_byte = [](const std::string& line) {
    return line.contains("sext(") && line.contains("_sel:BYTE_1");
  };
  return std::ranges::any_of(listing(oracle, request), extends_byte) &&
         add_flag(request, "-amdgpu-sdwa-peephole=false");
}

} // namespace

/// `si-peephole-sdwa` mistakes an arithmetic shift of 16 bits by 8 for a byte that is sign-extended to 32 bits. Where
/// the assembly sign-extends a second byte, this turns the pass off.
oracles::Cure extended_byte() { return {.name = "extended-byte", .adjust = adjust}; }

} // namespace ravel::cures
