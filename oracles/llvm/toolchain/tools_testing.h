#pragma once

#include "support/files.h"
#include "support/text.h"

#include <map>

namespace ravel::llvm_ir::testing {

/// The folder that `scripts/get llvm-23` makes under the project's root. It is absent if that has not been fetched.
inline std::optional<std::string> newest_tools() {
  const Path folder = std::filesystem::absolute(".targets/llvm-23/bin");
  return exists(folder / "opt") ? std::optional(folder.string()) : std::nullopt;
}

/// A folder of shell wrappers round a real build, which stands in for one that lacks something or is broken.
class WrappedTools {
public:
  /// Each script is the body of the tool of that name, in which `$tool` is the real one. A tool with an empty script is
  /// left out, and one with none just runs the real tool.
  WrappedTools(const Path& real, std::map<std::string, std::string> scripts) {
    for (const char* name : {"opt", "llc", "llvm-link"}) {
      const std::string& body = scripts.try_emplace(name, R"(exec "$tool" "$@")").first->second;
      if (body.empty())
        continue;
      const Path file = folder_.path() / name;
      write_file(file,
                 fmt::format("#!/bin/sh\ntool={}\necho >>\"$0.log\"\n{}\n", shell_quote((real / name).string()), body))
          .value();
      permissions(file, std::filesystem::perms::owner_all);
    }
  }

  std::string folder() const { return folder_.path(); }
  size_t runs(const std::string& tool) const { return read_file(folder_.path() / (tool + ".log")).value_or("").size(); }

  /// A script that does `deed` in the tool's place if its arguments match a pattern of the shell.
  static std::string when(std::string_view pattern, std::string_view deed) {
    return fmt::format("case \"$*\" in {}) {}; exit ;; esac\nexec \"$tool\" \"$@\"", pattern, deed);
  }

private:
  TemporaryFolder folder_ = TemporaryFolder::create().value();
};

} // namespace ravel::llvm_ir::testing
