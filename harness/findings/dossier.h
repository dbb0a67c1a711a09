#pragma once

#include "harness/findings/finding.h"

namespace ravel::harness {

/// A finding, with what goes into its folder.
struct Dossier {
  Finding finding;
  Failure original;
  Specimen reduced;
  /// The nearest case that passes.
  std::optional<Specimen> passing;
  std::optional<oracles::Reproducer> reproducer;
  /// Whether `reduced` is a known issue's own reproducer, and was not made from `original`.
  bool borrowed = false;
};

/// Writes a finding's folder, or replaces it. At every moment the folder is whole or absent.
Result<> write_dossier(const Dossier& dossier, const Path& folder);
/// Writes the same files into a folder that stays in its place, as a mount point must. `finding.json` comes last.
Result<> write_dossier_files(const Dossier& dossier, const Path& folder);
/// Takes the finding's folder.
Result<Finding> read_finding(const Path& folder);

} // namespace ravel::harness
