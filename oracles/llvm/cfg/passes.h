#pragma once

#include "oracles/llvm/evaluator/compare.h"
#include "oracles/llvm/toolchain/properties.h"
#include "oracles/llvm/toolchain/toolchain.h"
#include "oracles/plugin.h"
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
  /// The name of the plugin that has it, if one does.
  std::string plugin;
};

/// The passes of one build of LLVM. It asks the build about each pass when that is first needed.
class PassCatalog {
public:
  /// The toolchain, which loads the plugins, must outlive the catalog. So must they.
  explicit PassCatalog(const Toolchain& toolchain, std::span<const oracles::Plugin> plugins = {})
      : toolchain_(toolchain), plugins_(plugins) {}

  /// The passes of a list. `function(...)` and `module(...)` are opened, so that those within are checked one by one.
  /// The error names a pass that the build lacks. The default list, `structurizing_passes`, just leaves that out.
  Result<std::vector<Pass>> read(std::string_view list) const;
  /// A list of the build's passes, in which no precondition can be broken. If there are plugins, it has some of theirs.
  std::string draw(Choices& choices) const;

private:
  void ask_about(std::span<const std::string> items) const;

  /// Empty for an item that is no plugin's.
  std::string plugin_of(const std::string& item) const;

  const Toolchain& toolchain_;
  std::span<const oracles::Plugin> plugins_;
  /// For each item that has been asked about, what the build calls it, or why it cannot run it.
  mutable std::map<std::string, Result<std::string>> spellings_;
};

/// The list with, before each pass that needs a property, a pass that gives it unless an earlier one does. Those change
/// nothing in a module that has the property already.
std::string with_preparing_passes(std::string_view list);
/// One pipeline that runs them all, for `opt -passes=`.
std::string pipeline_text(std::span<const Pass> passes);
Reach widest_reach(std::span<const Pass> passes);

/// The passes that a catalog draws from.
std::vector<std::string> drawn_passes();

} // namespace ravel::llvm_ir
