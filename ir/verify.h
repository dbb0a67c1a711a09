#pragma once

#include "ir/case.h"

#include <expected>
#include <string>

namespace ravel::ir {

/// A place in a program, as exact as is known.
struct Place {
  std::optional<FunctionId> function;
  std::optional<BlockId> block;
  /// The instruction's position in its block. The position after the last instruction stands for the terminator.
  std::optional<uint32_t> instruction;

  bool operator==(const Place&) const = default;
};

struct Violation {
  Place place;
  std::string message;
};

/// The violation with its place, as in `@main ^b2, instruction 1: message`.
std::string to_string(const Program& program, const Violation& violation);

/// Checks structure, types, dominance and the size limits. Every other function on cases may assume all that.
/// Declarations need only name blocks: whether they obey SPIR-V's rules is the validator's question.
std::expected<void, Violation> verify(const Case& subject);

} // namespace ravel::ir
