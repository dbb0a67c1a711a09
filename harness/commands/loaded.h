#pragma once

#include "harness/commands/oracle_options.h"
#include "support/files.h"

namespace ravel::harness {

/// A file that the user named.
struct Loaded {
  InputFile input;
  /// The file itself if it is a case, or the case that it lifts to. A reproducer whose note has a case is that case.
  std::optional<ir::Case> subject;
  /// The oracle that the file names: in a case's `oracle` line, a reproducer's note, or a finding.
  std::optional<ir::OracleChoice> oracle;
  /// The finding whose folder was named, or whose reduced input this is.
  std::optional<Finding> finding;

  /// The file in a form that this oracle can check, if there is one.
  std::optional<InputFile> for_oracle(const oracles::OracleInfo& info) const;
};

/// The format that a file's extension names.
std::optional<oracles::Format> named_format(const Path& path);
/// Loads bytes that are in a given format. `name` is used only in messages.
Result<Loaded> load_as(oracles::Format format, std::string bytes, const std::string& name);
/// Reads a finding's folder, or a file in the format that its extension names. Any other file must be a valid case.
Result<Loaded> load(const Path& path);
/// As `load`, but refuses a file that is not a case.
Result<ir::Case> load_case(const Path& path);

/// The oracles to check a file with: those that the user names, or the file's own, or else all that take its format.
Result<std::vector<Selection>> select_for(const Loaded& loaded, const OracleOptions& options, Registry registry);

} // namespace ravel::harness
