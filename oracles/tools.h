#pragma once

// The builds of other projects that oracles run. Each oracle declares its own, and the harness treats all alike.

#include <map>
#include <string>
#include <vector>

namespace ravel::oracles {

struct ToolSpec {
  /// The tool's name in `--tool NAME=PATH`, made of lower-case letters, digits and dashes.
  std::string name;
  /// What the path names, as in `the opt and llc in this folder`.
  std::string help;
  /// If set, the path is a folder, which holds this program. Otherwise it is a file.
  std::string program;
  /// Where the build lies within a folder that `scripts/get` has made. A finding is also tried on each build that is
  /// found there.
  std::string place;
  /// Optional. A shell pattern for the paths of the builds that a system may have installed.
  std::string installed;
  /// For one of the `common_tools`: the oracle that a user implicitly asks for by naming a build of the tool.
  std::string oracle;

  bool is_folder() const { return !program.empty(); }
};

/// The tools that also have an option of their own name, which every build of Ravel takes.
const std::vector<ToolSpec>& common_tools();
/// The common tools that have these names.
std::vector<ToolSpec> common_tools(std::initializer_list<std::string_view> names);

/// The user's own builds.
struct Tools {
  /// The path of each build, by the tool's name. A tool that is left out is the linked library or the system's default.
  std::map<std::string, std::string> paths;
  /// Where `scripts/get NAME` puts optional targets, each in a folder of that name.
  std::string optional_targets;
  /// A fuzz target that checks cases in the oracle's place. The harness acts on this, and no oracle does.
  std::string fuzzer;
  /// The user's files that describe the oracle. They are kept for the commands that Ravel prints, and never read again.
  std::vector<std::string> target_files;

  /// The path of a tool's build. It is empty for the default build.
  std::string path(const std::string& name) const;
  /// A copy in which one tool has another path, which may be empty.
  Tools with(const std::string& name, const std::string& path) const;
  /// A copy in which every tool has its default build.
  Tools defaults() const { return {.optional_targets = optional_targets, .target_files = target_files}; }

  bool operator==(const Tools&) const = default;
};

} // namespace ravel::oracles
