#pragma once

#include "pipeline/source/emit.h"
#include "pipeline/source/expression.h"

namespace ravel::source {

/// Every word is held in an unsigned type, whose arithmetic wraps. It is signed only for the ops that need that.
enum class Sign : uint8_t { Unsigned, Signed };

/// How one language spells types and their values. It remembers what a file that uses them must start with.
class Dialect {
public:
  explicit Dialect(Language language) : language_(language) {}

  bool is_glsl() const { return language_ == Language::Glsl; }
  /// Returns whichever of the two spellings is for this language.
  std::string_view pick(std::string_view opencl, std::string_view glsl) const { return is_glsl() ? glsl : opencl; }

  std::string type(ir::Type type, Sign sign = Sign::Unsigned);
  Expression literal(ir::Type type, uint64_t bits, Sign sign = Sign::Unsigned);
  /// Converts a scalar's value.
  Expression cast(ir::Type to, const Expression& scalar, Sign sign = Sign::Unsigned);
  /// Reinterprets the bits of a float as the word of its width, or the reverse.
  Expression reinterpret(ir::Type from, ir::Type to, const Expression& scalar);
  /// These two build a composite value and take it apart. A scalar counts as having one member, itself.
  Expression compose(ir::Type whole, std::span<const Expression> members);
  Expression member(ir::Type type, const Expression& whole, uint32_t position);

  /// Adds a definition that must stand before the first function, unless it is there already.
  void define(std::string definition);
  /// The lines that enable the types that were used.
  std::string extensions() const;
  /// The structs for the types that were used, and all else that was passed to `define`.
  const std::vector<std::string>& definitions() const { return definitions_; }

private:
  std::string aggregate(ir::Type whole);
  Expression float_literal(ir::Type type, uint64_t bits);
  Expression word_literal(ir::Type type, uint64_t bits, Sign sign);

  Language language_;
  std::set<ir::Type> scalars_;
  std::map<ir::Type, std::string> aggregates_;
  std::vector<std::string> definitions_;
};

} // namespace ravel::source
