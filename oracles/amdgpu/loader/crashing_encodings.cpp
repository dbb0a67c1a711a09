#include "oracles/amdgpu/loader/crashing_encodings.h"

#include <llvm/Support/Endian.h>

namespace ravel::amdgpu {
namespace {

/// The source operand that stands for a literal.
constexpr uint64_t literal = 0xff;

/// The first two words of an instruction, of which the first is the low half of `words`.
struct Encoding {
  uint64_t words;
  uint32_t generation;

  uint64_t field(uint32_t first, uint32_t width) const { return (words >> first) & ((uint64_t{1} << width) - 1); }
};

/// An SDWA instruction is a VOP1, VOP2 or VOPC whose first source is 0xf9, and a word of fields. LLVM's printer treats
/// a reserved value in those fields as unreachable, and crashes.
bool has_reserved_sdwa_field(Encoding code) {
  if (code.generation > 10 || code.field(31, 1) != 0 || code.field(0, 9) != 0xf9)
    return false;
  constexpr uint64_t vopc = 0b0111110;
  constexpr uint64_t reserved_select = 7;
  constexpr uint64_t reserved_fill = 3;
  // A compare has its scalar destination in the bits where other instructions say how to write their destination.
  const bool in_destination =
      code.field(25, 7) != vopc && (code.field(40, 3) == reserved_select || code.field(43, 2) == reserved_fill);
  return in_destination || code.field(48, 3) == reserved_select || code.field(56, 3) == reserved_select;
}

/// The two multiply-adds of halves end in a constant. If that constant is 0xff, LLVM takes it for a source that asks
/// for a further literal.
bool has_constant_like_literal(Encoding code) {
  const uint64_t first_opcode = code.generation == 9 ? 0x24 : 0x37;
  return code.field(25, 7) - first_opcode < 2 && code.field(32, 32) == literal;
}

/// These are gfx12's SOP1 instructions for split barriers, whose source cannot be a literal.
bool names_barrier_by_literal(Encoding code) {
  const uint64_t opcode = code.field(8, 8);
  return code.generation >= 12 && code.field(23, 9) == 0b101111101 && opcode >= 0x4e && opcode <= 0x57 &&
         code.field(0, 8) == literal;
}

bool is_gfx9_vop3p(Encoding code, uint64_t opcode) {
  return code.generation == 9 && code.field(23, 9) == 0b110100111 && code.field(16, 7) == opcode;
}

/// Two of gfx950's matrix products name the format of each source, and only five formats exist.
bool has_reserved_matrix_format(Encoding code) {
  constexpr uint64_t formats = 5;
  return (is_gfx9_vop3p(code, 0x2d) || is_gfx9_vop3p(code, 0x2e)) &&
         (code.field(8, 3) >= formats || code.field(61, 3) >= formats);
}

} // namespace

bool crashes_disassembler(std::string_view bytes, const Chip& chip) {
  const Encoding code{llvm::support::endian::read64le(bytes.data()), chip.generation};
  const Encoding next{llvm::support::endian::read64le(bytes.substr(sizeof code.words).data()), chip.generation};
  // This opcode is a prefix, which scales the matrix product after it.
  constexpr uint64_t load_scale = 0x2c;
  return has_reserved_sdwa_field(code) || has_constant_like_literal(code) || names_barrier_by_literal(code) ||
         has_reserved_matrix_format(is_gfx9_vop3p(code, load_scale) ? next : code);
}

} // namespace ravel::amdgpu
