#pragma once

#include "oracles/llvm/evaluator/compare.h"
#include "oracles/llvm/toolchain/properties.h"
#include "oracles/llvm/toolchain/toolchain.h"
#include "oracles/plugin.h"
#include "support/choices.h"

#include <map>

namespace ravel::llvm_ir {

/// The passes that turn any graph into a structured one.
constexpr std::string_view structurizing_passes =
    "lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg";

/// One item of `passes=`.
struct Pass {
  /// The name that a blame uses, which is the same for every release.
  std::string name;
  /// The name by which the toolchain knows the pass.
  std::string spelling;
  Reach reach = Reach::Module;
  std::span<const Property> needs;
  std::span<const Property> promises;
  /// The name of the plugin that has it, if one does.
  std::string plugin;
};

/// The passes of one build of LLVM. It asks the build about each pass when that is first needed.
class PassCatalog {
public:
  /// The toolchain, which loads the plugins, and the plugins themselves must outlive the catalog.
  explicit PassCatalog(const Toolchain& toolchain, std::span<const oracles::Plugin> plugins = {})
      : toolchain_(toolchain), plugins_(plugins) {}

  /// The passes of a list. `function(...)` and `module(...)` are opened, so that those within are checked one by one.
  /// The error names a pass that the build lacks. The one exception is `mergereturn` in the default list,
  /// `structurizing_passes`, which is left out if the build lacks it.
  Result<std::vector<Pass>> read(std::string_view list) const;
  /// Draws a list of the build's passes, in which no precondition can be broken. If there are plugins, it has some of
  /// theirs.
  std::string draw(Choices& choices) const;

private:
  void ask_about(std::span<const std::string> items) const;

  /// The name of the plugin that has an item. It is empty if no plugin has it.
  std::string plugin_of(const std::string& item) const;

  const Toolchain& toolchain_;
  std::span<const oracles::Plugin> plugins_;
  /// For each item that has been asked about, what the build calls it, or why it cannot run it.
  mutable std::map<std::string, Result<std::string>> spellings_;
};

/// Inserts, before each pass that needs a property, a pass that gives that property, unless an earlier one does. The
/// inserted passes change nothing in a module that has the property already.
std::string with_preparing_passes(std::string_view list);
/// One pipeline that runs all the passes, for `opt -passes=`.
std::string pipeline_text(std::span<const Pass> passes);
Reach widest_reach(std::span<const Pass> passes);

/// The passes that a catalog draws from.
std::vector<std::string> drawn_passes();

} // namespace ravel::llvm_ir
