#pragma once

#include "harness/findings/finding.h"
#include "harness/workers/pool.h"

namespace ravel::harness {

/// An oracle that a worker has opened.
struct Opened {
  Selection selection;
  const oracles::OracleInfo* info = nullptr;
  /// Its name, with its settings if the same oracle was selected more than once.
  std::string label;
  std::string version;
  uint32_t batch_size = 1;
  oracles::Release release;

  /// Makes the record of a check on this oracle, with each setting that was left out at its default.
  Failure failure(InputFile input, oracles::Outcome outcome) const;
};

struct Missing {
  std::string name;
  std::string reason;
  /// Whether the target is installed but does not work, so that the run cannot be green.
  bool broken = false;
};

struct Opening {
  std::vector<Opened> present;
  std::vector<Missing> missing;
};

/// Opens each selection in a worker, to learn its version or why it is missing. Each must name a registered oracle.
Opening open_oracles(Workers& workers, std::span<const Selection> selections);

/// The values that a campaign would draw for an oracle, and that its build lacks, as in `cpu=gfx950`.
std::vector<std::string> lacking_values(Pool& pool, const Opened& oracle);

/// Opens one selection, and also asks its oracle whether it accepts the settings for a case. The reply's text is the
/// version.
oracles::OrUnavailable<Reply> probe(Pool& pool, const Selection& selection);

} // namespace ravel::harness
