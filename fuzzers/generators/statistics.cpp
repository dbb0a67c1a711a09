#include "fuzzers/generators/statistics.h"

#include "fuzzers/generators/coverage.h"
#include "ir/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ravel::fuzzers {
namespace {

/// Counts the instruction results of a lane's run, and inverts one of them.
class Inverter final : public ir::Observer {
public:
  explicit Inverter(const ir::Program& program) : program_(program) {
    for (const ir::Function& function : program.functions) {
      auto& flags = is_parameter_.emplace_back(function.value_types.size(), false);
      for (const ir::Block& block : function.blocks)
        for (ir::ValueId parameter : block.parameters)
          flags[parameter] = true;
    }
  }

  void on_value(ir::FunctionId function, ir::ValueId value, uint64_t& bits) override {
    if (!is_parameter_[function][value] && results_++ == victim_)
      bits ^= ir::bit_mask(program_.functions[function].type(value));
  }

  bool changes_trace(const ir::Case& subject, Choices& choices) {
    const uint32_t lane = choices.below(subject.launch.lanes());
    const auto run = [&](std::optional<size_t> victim) {
      results_ = 0;
      victim_ = victim;
      return ir::run_lane(subject, lane, {.observer = this});
    };
    const auto sound = run(std::nullopt);
    const auto altered = run(choices.below(results_));
    return !altered || altered->trace != sound->trace;
  }

private:
  const ir::Program& program_;
  IndexVector<ir::FunctionId, IndexVector<ir::ValueId, bool>> is_parameter_;
  size_t results_ = 0;
  std::optional<size_t> victim_;
};

struct Reach {
  double blocks = 0;
  double blocks_run = 0;
  double edges = 0;
};

Reach measure_reach(const ir::Program& program, const Coverage& coverage) {
  Reach reach;
  for (ir::FunctionId id : program.functions.ids()) {
    const ir::Graph graph = ir::control_flow_graph(program.functions[id]);
    for (ir::BlockId block : ir::depth_first(graph).preorder) {
      reach.blocks += 1;
      reach.blocks_run += coverage.entered(id, block) ? 1 : 0;
      reach.edges += static_cast<double>(graph.successors(block).size());
    }
  }
  return reach;
}

} // namespace

void Statistics::add(const Generated& generated, Choices& choices) {
  const ir::Case& subject = generated.subject;
  blocks_.push_back(ir::block_count(subject.program));
  for (ir::Shape shape : ir::shapes_of(subject).list())
    shapes_[shape] += 1;
  for (Pattern pattern : patterns_of(subject.program).list())
    patterns_[std::to_underlying(pattern)] += 1;
  const ir::Features features = features_of(subject.program);
  for (ir::Feature feature : features.list())
    features_[std::to_underlying(feature)] += 1;
  basic_ += features.subset_of(ir::basic_features) ? 1 : 0;
  families_[std::to_underlying(generated.family)] += 1;
  retried_ += generated.retries != 0 ? 1 : 0;
  trivial_ += generated.trivial ? 1 : 0;
  lanes_ += subject.launch.lanes();

  Coverage coverage(subject.program);
  const auto run = ir::run(subject, {.observer = &coverage});
  RAVEL_ASSERT(run.has_value());
  steps_ += static_cast<double>(std::accumulate(run->steps.begin(), run->steps.end(), uint64_t{0}));
  const Reach reach = measure_reach(subject.program, coverage);
  blocks_run_ += reach.blocks_run / reach.blocks;
  edges_run_ += reach.edges == 0 ? 1 : static_cast<double>(coverage.count()) / reach.edges;

  Inverter inverter(subject.program);
  for (uint32_t trial = 0; trial < trials_per_case; ++trial)
    changed_traces_ += inverter.changes_trace(subject, choices) ? 1 : 0;
}

double Statistics::share(ir::Shape shape) const {
  const auto found = shapes_.find(shape);
  return found == shapes_.end() ? 0 : mean(found->second);
}

size_t Statistics::blocks_quantile(double share) const {
  std::vector<size_t> sizes = blocks_;
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[static_cast<size_t>(share * static_cast<double>(sizes.size() - 1))];
}

std::string to_string(const Statistics& statistics) {
  std::string text = fmt::format("{} cases\n", statistics.cases());
  text += fmt::format("  blocks: least {}, median {}, 90th percentile {}, most {}\n", statistics.blocks_quantile(0),
                      statistics.blocks_quantile(0.5), statistics.blocks_quantile(0.9), statistics.blocks_quantile(1));
  text += fmt::format("  on average {:.0f} lanes, which run {:.0f} steps between them\n\n", statistics.mean_lanes(),
                      statistics.mean_steps());
  const auto row = [&](double share, std::string_view label) {
    text += fmt::format("{:6.1f}%  {}\n", 100 * share, label);
  };
  row(statistics.blocks_run(), "of reachable blocks are run by some lane");
  row(statistics.edges_run(), "of their edges are taken by some lane");
  row(statistics.sensitivity(), "of inverted results change the trace");
  row(statistics.retried(), "of cases took more than one try");
  row(statistics.trivial(), "of cases fell back to a trivial program");
  text += "\nFamilies\n";
  for (size_t family = 0; family < family_names.size(); ++family)
    row(statistics.share(static_cast<Family>(family)), family_names[family]);
  text += "\nFeatures\n";
  row(statistics.basic(), "none but i64");
  for (ir::Feature feature : ir::all_features.list())
    row(statistics.share(feature), name(feature));
  text += "\nPatterns\n";
  for (const PatternInfo& pattern : pattern_table)
    row(statistics.share(pattern.pattern), fmt::format("{:30}{}", pattern.name, pattern.summary));
  text += "\nShapes\n";
  for (ir::Shape shape : ir::all_shapes())
    row(statistics.share(shape), fmt::format("{:30}{}", name(shape), summary(shape)));
  return text;
}

} // namespace ravel::fuzzers
