#include "harness/conformance/suite.h"

#include "fuzzers/generators/exhaustive.h"
#include "harness/conformance/small_graphs.h"
#include "ir/oracle_choice.h"
#include "support/hash.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

namespace ravel::harness::conformance {
namespace {

using CasePtr = std::shared_ptr<const NamedCase>;

bool fits(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool meets(const std::string& filter, const std::string& case_name, const std::string& configuration) {
  if (filter.contains('@'))
    return fits(filter, test_name(case_name, configuration));
  return filter.find_first_of("*?[") == std::string::npos ? case_name.contains(filter) : fits(filter, case_name);
}

/// Gathers the tests that lie within a scope.
class Gatherer {
public:
  Gatherer(const Scope& scope, Registry registry) : scope_(scope), registry_(registry) {}

  /// Refuses a choice from a file that has an unsafe setting, if its oracle is to run and no selection has that
  /// setting.
  Result<> admit(const ir::OracleChoice& choice) const {
    Result<> admitted;
    for (const Selection& selection : scope_.selections)
      if (selection.choice.name == choice.name) {
        admitted = admit_under(selection, choice);
        if (admitted)
          break;
      }
    return admitted;
  }

  /// Adds a test, if it lies within the scope. `make` is called only if the case is needed, and only once for a name.
  void offer(const ir::OracleChoice& choice, const std::string& name, const std::function<NamedCase()>& make) {
    for (Selection selection : scope_.selections) {
      if (selection.choice.name != choice.name || !admit_under(selection, choice))
        continue;
      // A build that the user names takes the place of every one that a setting would choose.
      ir::Settings settings = choice.settings;
      for (const oracles::SettingSpec& spec : find_oracle(registry_, choice.name).value()->settings)
        if (selection.tools.paths.contains(spec.chooses_tool))
          settings.erase(spec.name);
      selection.choice.settings.merge(settings);
      const std::string configuration = to_string(selection.choice);
      if (!wanted(name, configuration))
        continue;
      auto& cases = suite_.try_emplace(configuration, std::move(selection)).first->second.cases;
      if (shard_of(name, scope_.shard.count) != scope_.shard.index)
        continue;
      CasePtr& made = made_[name];
      if (!made)
        made = std::make_shared<NamedCase>(make());
      cases[name] = made;
    }
  }

  Result<Suite> finish() && {
    for (const std::string& filter : scope_.filters)
      if (!used_filters_.contains(filter))
        return error("--filter '{}' selects no test; see 'ravel conform --list'", filter);
    return std::move(suite_);
  }

private:
  Result<> admit_under(const Selection& selection, const ir::OracleChoice& choice) const {
    return refuse_unsafe(choice, selection.choice.settings, find_oracle(registry_, choice.name).value()->settings);
  }

  bool wanted(const std::string& name, const std::string& configuration) {
    bool any = scope_.filters.empty();
    for (const std::string& filter : scope_.filters)
      if (meets(filter, name, configuration)) {
        used_filters_.insert(filter);
        any = true;
      }
    return any;
  }

  const Scope& scope_;
  Registry registry_;
  Suite suite_;
  std::map<std::string, CasePtr> made_;
  std::set<std::string> used_filters_;
};

void offer_graphs(Gatherer& gatherer, std::span<const Row> rows) {
  uint32_t most = 1;
  for (const Row& row : rows)
    most = std::max({most, row.graphs, row.yield_graphs});
  const fuzzers::ExhaustiveGraphs graphs(most);
  std::array<uint32_t, max_graph_blocks + 1> seen{};
  for (uint64_t index = 0; index < graphs.size(); ++index) {
    const ir::Function graph = graphs.skeleton(index);
    const size_t blocks = graph.blocks.size();
    const bool can_yield =
        std::ranges::any_of(graph.blocks, [](const ir::Block& block) { return block.terminator.edges.size() == 1; });
    ++seen[blocks];
    for (const bool yields : {false, true}) {
      const std::string name = fmt::format("{}graphs/{}/{:04}", yields ? "yield-" : "", blocks, seen[blocks]);
      for (const Row& row : rows)
        if (yields ? can_yield && blocks <= row.yield_graphs : blocks <= row.graphs)
          gatherer.offer(row.choice, name, [&] { return NamedCase{name, small_graph_case(graph, yields)}; });
    }
  }
}

} // namespace

std::string test_name(std::string_view case_name, std::string_view configuration) {
  return fmt::format("{}@{}", case_name, configuration);
}

uint32_t shard_of(std::string_view name, uint32_t shard_count) {
  return static_cast<uint32_t>(scramble(hash_text(name)) % shard_count) + 1;
}

Result<Suite> make_suite(std::span<const NamedCase> cases, std::span<const Row> rows, const Scope& scope,
                         Registry registry) {
  Gatherer gatherer(scope, registry);
  for (const Row& row : rows)
    if (const auto admitted = gatherer.admit(row.choice); !admitted)
      return error("a row of the matrix: {}", admitted.error().message);
  for (const NamedCase& written : cases) {
    const auto offer = [&](const ir::OracleChoice& choice) {
      gatherer.offer(choice, written.name, [&] { return written; });
    };
    if (const std::optional<ir::OracleChoice>& own = written.subject.oracle) {
      const Result<> valid = check_choice(registry, *own);
      if (const Result<> checked = valid ? gatherer.admit(*own) : valid; !checked)
        return error("{}: {}", written.file.string(), checked.error().message);
      offer(*own);
      continue;
    }
    for (const Row& row : rows)
      if (std::ranges::any_of(row.cases, [&](const std::string& pattern) { return fits(pattern, written.name); }))
        offer(row.choice);
  }
  offer_graphs(gatherer, rows);
  return std::move(gatherer).finish();
}

} // namespace ravel::harness::conformance
