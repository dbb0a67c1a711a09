#pragma once

#include "oracles/llvm/cfg/properties.h"
#include "oracles/llvm/evaluator/compare.h"
#include "oracles/llvm/toolchain/toolchain.h"
#include "support/choices.h"

#include <map>

namespace ravel::llvm_ir {

/// What turns any graph into a structured one.
constexpr std::string_view structurizing_passes =
    "lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg";

/// One item of `passes=`.
struct Pass {
  /// What blame calls it, the same for every release.
  std::string name;
  /// What the toolchain calls it.
  std::string spelling;
  Reach reach = Reach::Module;
  std::span<const Property> needs;
  std::span<const Property> promises;
};

/// The passes of one build of LLVM.
class PassCatalog {
public:
  explicit PassCatalog(const Toolchain& toolchain);

  /// The passes of a list. `function(...)` and `module(...)` are opened, so that those within are checked one by one.
  std::vector<Pass> read(std::string_view list) const;

private:
  /// For passes whose names differ between releases.
  std::map<std::string_view, std::string_view> spellings_;
};

/// One pipeline that runs them all, for `opt -passes=`.
std::string pipeline_text(std::span<const Pass> passes);
Reach widest_reach(std::span<const Pass> passes);

/// The passes that `draw_passes` draws from.
std::vector<std::string> drawn_passes();
enum class ListLength : uint8_t { Short, Long };
/// A list in which no pass's precondition can be broken.
std::string draw_passes(Choices& choices, ListLength length);

} // namespace ravel::llvm_ir
