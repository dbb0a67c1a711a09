#include "harness/workers/builds.h"

#include "support/text.h"

namespace ravel::harness {

CodeFiles Builds::code(const Selection& selection) {
  const Selection opened = pool_.what_to_open(selection);
  for (const auto& [earlier, files] : known_)
    if (earlier == opened)
      return files;
  const std::vector<std::string> paths =
      split(pool_.finish({.task = Job::Task::Identify, .selection = opened}).text, '\n');
  return known_.emplace_back(opened, CodeFiles(paths.begin(), paths.end())).second;
}

} // namespace ravel::harness
