#pragma once

#include "fuzzers/generators/exhaustive.h"
#include "oracles/oracle.h"
#include "oracles/triage/known_issues.h"

namespace ravel::harness {

/// Where a campaign's cases come from. A case depends only on this object, its own number, and the oracle with its
/// given settings.
struct CaseSource {
  uint64_t seed = 0;
  /// The generator's options. The oracle's limits, and the known issues' shapes to avoid, are added for each case.
  fuzzers::GeneratorOptions generator;
  /// If this is set, case n has its graph n.
  std::shared_ptr<const fuzzers::ExhaustiveGraphs> exhaustive;
  /// If there are any, each case is a mutant of one or two of these.
  std::vector<ir::Case> corpus;
  /// The symptoms of the known issues that still show on the builds under test. Most cases are made to avoid them.
  std::vector<triage::Symptom> known;

  oracles::Request make(oracles::Oracle& oracle, const oracles::OracleInfo& info, const ir::Settings& given,
                        uint64_t number) const;
};

/// The random choices that the program of case `number` is drawn from. `ravel gen` uses them too, so that it agrees
/// with a campaign.
Choices program_choices(uint64_t seed, uint64_t number);

} // namespace ravel::harness
