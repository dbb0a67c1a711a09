#pragma once

// What a target file says. docs/target-files.md describes the format.

#include "oracles/form.h"
#include "oracles/plugin.h"

#include <variant>

namespace ravel::chain {

/// A program that the steps of a chain run.
struct Tool {
  /// The first word of the commands of the steps that run it.
  std::string name;
  /// The name that a report gives to the tool's project.
  std::string project;
  /// An absolute path, or a name to look for.
  std::string program;
  /// Either the version, or the arguments that make the program print it.
  std::string version;
  std::vector<std::string> version_arguments;
  /// What the user should do if the program is missing.
  std::string get;
  /// A run that fails with one of these exit statuses, or prints one of these texts, means that the tool does not
  /// support its input, which is no bug.
  std::vector<int> unsupported_statuses;
  std::vector<std::string> unsupported_messages;
};

struct Step {
  std::string name;
  /// The position of the step's tool among the chain's tools.
  size_t tool = 0;
  /// The arguments, with their placeholders not yet expanded.
  std::vector<std::string> arguments;
  /// The extension of the file that the step writes, with the dot.
  std::string extension;

  bool mentions(std::string_view placeholder) const;
};

enum class Judged : uint8_t {
  /// The last step gives the chain's form again, which Ravel evaluates.
  ByEvaluator,
  /// The last step runs the program, and gives the words of the trace buffer.
  ByRunner,
  ForCrashes,
};

/// One way through the tools.
struct Route {
  std::string name;
  uint32_t weight = 1;
  Judged judged = Judged::ByEvaluator;
  std::vector<Step> steps;
};

struct Chain {
  std::string name;
  std::string summary;
  std::shared_ptr<const oracles::FormInfo> form;
  /// The features of the case language that the chain's tools take. The form may take fewer.
  ir::Features features;
  std::vector<oracles::Cure> cures;
  std::vector<Tool> tools;
  std::vector<Route> routes;
  /// What `{here}` stands for.
  Path folder;
};

using Description = std::variant<Chain, oracles::Plugin>;

/// An error names the file, the line and the cause. Paths are taken from the file's folder.
Result<Description> read_description(std::string_view text, const Path& file,
                                     std::span<const std::shared_ptr<const oracles::FormInfo>> forms);

} // namespace ravel::chain
