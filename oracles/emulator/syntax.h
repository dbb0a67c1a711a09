#pragma once

#include "oracles/emulator/operand.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ravel::amdgpu {

/// One instruction as LLVM prints it. It points into that text.
struct Statement {
  /// `offset:16`, `vmcnt(0)` or `clamp`.
  struct Modifier {
    std::string_view name;
    std::string_view value;
  };

  /// The mnemonic, without the suffix that names its encoding.
  std::string_view mnemonic;
  std::vector<Operand> operands;
  std::vector<Modifier> modifiers;

  /// Removes a modifier and returns its value. An instruction with a modifier that nothing took is not understood.
  std::optional<std::string_view> take(std::string_view name);
  /// Like `take`, for a modifier whose value is a number.
  std::optional<int64_t> take_number(std::string_view name);
};

Statement parse_statement(std::string_view text);

/// Removes a piece from anywhere in a mnemonic, and puts another in its place. Returns whether it was there.
bool take_piece(std::string& name, std::string_view piece, std::string_view replacement = {});

/// The name of a register, as in `s4`, `vcc_lo` or `a7`.
std::string scalar_name(uint32_t number);
std::string vector_name(uint32_t number);

} // namespace ravel::amdgpu
