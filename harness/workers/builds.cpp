#include "harness/workers/builds.h"

#include "support/text.h"

namespace ravel::harness {

Result<std::string> Builds::digest(const Selection& selection) {
  RAVEL_LET(files, code(selection));
  return digest_of(files);
}

bool Builds::changes_with(const Selection& selection, const oracles::Tools& tools) {
  const Result<CodeFiles> own = code(selection);
  const Result<CodeFiles> other = code({selection.choice, tools});
  return own && (!other || *own != *other);
}

Result<CodeFiles> Builds::code(const Selection& selection) {
  const Selection opened = workers_.what_to_open(selection);
  for (const auto& [earlier, files] : *known_)
    if (earlier == opened)
      return files;
  const Reply reply = workers_.finish({.task = Job::Task::Identify, .selection = opened});
  // This is an error, since with no files to go by, any two builds would look the same.
  if (!reply.outcome.passed())
    return error("{}: its build could not be identified: {}", opened.choice.name, reply.outcome.message);
  const std::vector<std::string> paths = split(reply.text, '\n');
  return known_->emplace_back(opened, CodeFiles(paths.begin(), paths.end())).second;
}

} // namespace ravel::harness
