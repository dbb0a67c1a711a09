#pragma once

#include <string_view>
#include <vector>

namespace ravel::llvm_ir {

/// The modules that a tool printed to its standard error, taken apart from its messages.
struct PrintedModules {
  struct Module {
    /// What stands between this module and the one before, such as a banner.
    std::string_view before;
    std::string_view text;
  };
  std::vector<Module> modules;
  /// What follows the last module.
  std::string_view rest;
};

/// The result points into `errors`.
PrintedModules printed_modules(std::string_view errors);

} // namespace ravel::llvm_ir
