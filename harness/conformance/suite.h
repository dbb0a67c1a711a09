#pragma once

#include "harness/campaign/ledger.h"
#include "harness/conformance/corpus.h"
#include "harness/conformance/matrix.h"

namespace ravel::harness::conformance {

/// An oracle with some of its settings, and the cases that it checks.
struct Configuration {
  Selection selection;
  /// The cases by name. The map is empty if they all lie in other shards.
  std::map<std::string, std::shared_ptr<const NamedCase>> cases;
};

/// The tests of one run, by the name of their configuration.
using Suite = std::map<std::string, Configuration>;

struct Scope {
  /// Only these oracles are run, and their settings win over a row's or a case's.
  std::vector<Selection> selections;
  /// If there are any filters, a test must match one of them.
  std::vector<std::string> filters;
  Shard shard;
};

/// Lists the tests of a run. A case with an `oracle` line is checked in that configuration alone, and any other in each
/// row that names it. It is an error if a filter selects nothing in any shard.
Result<Suite> make_suite(std::span<const NamedCase> cases, std::span<const Row> rows, const Scope& scope,
                         Registry registry);

std::string test_name(std::string_view case_name, std::string_view configuration);

/// The shard, from 1, that a case or a finding belongs to. It depends on the name alone, so cases that are added later
/// move no others.
uint32_t shard_of(std::string_view name, uint32_t shard_count);

} // namespace ravel::harness::conformance
