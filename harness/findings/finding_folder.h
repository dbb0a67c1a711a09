#pragma once

#include "harness/findings/finding.h"

namespace ravel::harness {

/// A finding, with what goes into its folder.
struct FindingFiles {
  Finding finding;
  Failure original;
  InputFile reduced;
  /// The nearest case that passes.
  std::optional<InputFile> passing;
  std::optional<oracles::Reproducer> reproducer;
  /// Whether `reduced` is a known issue's own reproducer, and was not made from `original`.
  bool borrowed = false;
  /// The reproducer's own failure and trials, if it has been checked. It may be a file apart from the case.
  std::optional<oracles::Outcome> shown;
  std::vector<Trial> shown_trials;
  /// What each stage made of the reduced input.
  std::vector<InputFile> intermediates;
  /// The same bug in the form of a finding of an oracle that starts from source, if it shows there.
  std::shared_ptr<const FindingFiles> source;
};

/// Writes a finding's folder, or replaces it. At every moment the folder is whole or absent.
Result<> write_finding(const FindingFiles& files, const Path& folder);
/// Writes the same files into a folder that stays in its place, as a mount point must. `finding.json` comes last.
Result<> write_finding_files(const FindingFiles& files, const Path& folder);
/// Adds another reduced case to a finding's folder, unless it has that case.
Result<> add_variant(const Path& folder, const FindingFiles& other);
/// Adds to a finding the reduced cases and `failures` from another folder of the same finding, such as another shard's.
Result<> absorb_finding(const Path& folder, const Path& other);
/// Adds to the `failures` in a finding's folder.
Result<> add_failures(const Path& folder, std::set<std::string> digests);
/// Reads `finding.json` from a finding's folder.
Result<Finding> read_finding(const Path& folder);

} // namespace ravel::harness
