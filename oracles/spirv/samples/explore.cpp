#include "oracles/spirv/samples/explore.h"

#include "pipeline/spirv/validator/skeleton.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace ravel::spirv {
namespace {

constexpr uint32_t max_runs = 200;
/// The search ends after `patience` runs that show nothing new, or after fewer once every block has run.
constexpr uint32_t patience = 50, patience_when_covered = 6;
/// The budget of the whole search, as a multiple of what one run may take. It is spent in steps and in words of
/// buffers.
constexpr uint64_t runs_in_budget = 3;
/// A lane may take this share of a run's steps, so that an endless loop costs little.
constexpr uint64_t lane_share = 16;
constexpr size_t max_reads = 128;

bool asks_for_lengths(const Module& module) {
  return std::ranges::any_of(module.functions(), [](const Function& function) {
    return std::ranges::any_of(function.blocks, [](const Block& block) {
      return std::ranges::count(block.instructions, spv::Op::OpArrayLength, &Instruction::opcode) != 0;
    });
  });
}

std::vector<search::Constant> constants_of(const Module& module) {
  std::vector<search::Constant> constants;
  for (const Instruction& global : module.globals()) {
    if (global.opcode != spv::Op::OpConstant && global.opcode != spv::Op::OpSpecConstant)
      continue;
    const Instruction& type = *module.definition(global.type);
    const search::Scalar scalar{static_cast<uint8_t>(type.operands[0] / 8), type.opcode == spv::Op::OpTypeFloat};
    const uint64_t high = global.operands.size() > 1 ? global.operands[1] : 0;
    constants.push_back({scalar, (global.operands[0] | (high << 32)) & scalar.mask()});
  }
  return constants;
}

/// How much a run can show of wrong code.
enum class Worth : uint8_t {
  /// Another implementation may take another path through the shader.
  Doubtful,
  Sure,
  /// It also changes words that are pinned down, and has no floats that are mostly zero, which hide what they multiply.
  Telling,
};

Worth worth_of(const Evaluation& evaluation, const search::Input& input) {
  if (evaluation.inexact_use || evaluation.freedoms.order_is_seen || evaluation.freedoms.order_decides)
    return Worth::Doubtful;
  const bool has_zeros = std::ranges::any_of(input, [](const search::Value& value) {
    return value.layout[0].is_float && value.style <= search::Style::Flags;
  });
  return has_zeros || evaluation.words_changed == 0 ? Worth::Sure : Worth::Telling;
}

/// Gathers what the search wants to know of one run.
class Watcher {
public:
  Watcher(const Blueprint& blueprint, Dispatch& dispatch) {
    dispatch.on_block = [this](uint32_t lane, Id label) {
      latest_blocks_.resize(std::max<size_t>(latest_blocks_.size(), lane + 1));
      ++edges_[(uint64_t{std::exchange(latest_blocks_[lane], label)} << 32) | label];
    };
    // Each place keeps its first comparison of each outcome, and its last.
    dispatch.on_comparison = [this](const Compared& seen) {
      const search::Scalar scalar{static_cast<uint8_t>(std::max(seen.width / 8, 1U)), seen.is_float};
      auto& kept = comparisons_[seen.place];
      kept.back() = {seen.place, scalar, seen.left, seen.right};
      if (auto& first = kept.at(seen.left < seen.right ? 0 : seen.left == seen.right ? 1 : 2); !first)
        first = kept.back();
    };
    dispatch.on_read = [this, &blueprint](Binding binding, uint64_t word) {
      if (reads_.size() < max_reads && words_read_.emplace(binding, word).second)
        if (const auto read = blueprint.read_at(binding, word))
          reads_.push_back(*read);
    };
  }
  Watcher(const Watcher&) = delete;

  /// Each edge is a goal. Taking it 16 or 256 times is a further goal, and so is taking it in a run of a higher worth.
  search::Observation observation(Worth worth) const {
    search::Observation seen{.reads = reads_};
    for (const auto& [edge, count] : edges_)
      for (uint64_t level = 0; level < 3 && count >> (4 * level) != 0; ++level)
        for (uint64_t rank = 0; rank <= std::to_underlying(worth); ++rank)
          seen.goals.push_back(hash_combine(hash_combine(edge, level), rank));
    std::ranges::sort(seen.goals);
    for (const auto& [place, kept] : comparisons_)
      for (const auto& comparison : kept)
        if (comparison)
          seen.comparisons.push_back(*comparison);
    std::ranges::stable_sort(seen.comparisons, {}, &search::Comparison::site);
    return seen;
  }

  void add_blocks(std::set<Id>& blocks) const {
    for (const auto& [edge, count] : edges_)
      blocks.insert(static_cast<Id>(edge));
  }

private:
  std::vector<Id> latest_blocks_;
  std::unordered_map<uint64_t, uint64_t> edges_;
  std::unordered_map<uint64_t, std::array<std::optional<search::Comparison>, 4>> comparisons_;
  std::set<std::pair<Binding, uint64_t>> words_read_;
  std::vector<search::Read> reads_;
};

/// The inputs of a vertex or a fragment are read whole, before it starts.
void add_input_reads(search::Observation& seen, const Interface& interface, const Blueprint& blueprint) {
  for (const Resource& resource : interface.resources)
    for (uint32_t word = 0; resource.use == Resource::Use::Input && word < Binding::words_per_lane; ++word)
      if (const auto read = blueprint.read_at(resource.binding, word))
        seen.reads.push_back(*read);
}

} // namespace

Explored explore(const Module& module, const Interface& interface, const Given& given, const Exploration& how) {
  const Blueprint blueprint(interface, given, how.group_count, asks_for_lengths(module));
  search::Search search(blueprint.slots(), constants_of(module));
  const uint32_t blocks = reachable_blocks(module);
  std::set<Id> blocks_run;
  std::vector<std::pair<search::Input, std::map<Binding, uint64_t>>> tried;
  Explored explored;
  uint64_t work = 0;
  const auto goes_on = [&] {
    const bool is_idle = search.idle_runs() >= (blocks_run.size() < blocks ? patience : patience_when_covered);
    return !blueprint.slots().empty() && tried.size() < max_runs && work < runs_in_budget * how.run_budget &&
           !(search.has_opened() && is_idle);
  };
  do {
    const search::Input& input = search.next();
    const ShaderRun run = blueprint.make(input).run;
    if (tried.empty())
      explored.first = run;
    Dispatch dispatch = dispatch_of(run);
    dispatch.finds_races = !how.allows_races;
    dispatch.schedule.subgroup_size = how.subgroup_size;
    dispatch.total_budget = how.run_budget;
    dispatch.step_budget = std::min(dispatch.step_budget, how.run_budget / lane_share);
    Watcher watcher(blueprint, dispatch);
    const Evaluation evaluation = evaluate(module, dispatch);
    work += evaluation.steps;
    for (const auto& words : run.buffers)
      work += words.size();

    const Worth worth = worth_of(evaluation, input);
    const bool has_one_course = worth != Worth::Doubtful;
    search::Observation seen = watcher.observation(worth);
    add_input_reads(seen, interface, blueprint);
    if (const auto& incident = evaluation.stop ? evaluation.stop : evaluation.undefined_use) {
      ++explored.incidents[{incident->reason, incident->message}];
      if (evaluation.overrun)
        seen.overrun = blueprint.element_at(evaluation.overrun->first, evaluation.overrun->second);
    } else {
      seen.usable = true;
      if (has_effect(evaluation, run)) {
        seen.effects = 1 + (has_one_course ? evaluation.words_changed : 0);
        seen.goals.insert(seen.goals.end(), {1, seen.effects > 1 ? 2U : 1U});
      }
      if (worth == Worth::Telling)
        watcher.add_blocks(blocks_run);
    }
    // Another order or size of subgroups may use more of a buffer.
    tried.emplace_back(input, has_one_course && !evaluation.freedoms.subgroups ? evaluation.words_used
                                                                               : std::map<Binding, uint64_t>());
    search.report(std::move(seen));
  } while (goes_on());

  for (const size_t chosen : search.choose(how.limit))
    explored.runs.push_back(blueprint.make(tried[chosen].first, tried[chosen].second));
  return explored;
}

bool has_effect(const Evaluation& evaluation, const ShaderRun& run) {
  for (size_t n = 0; n < run.buffers.size(); ++n) {
    const auto is_unchanged = [](uint32_t before, const Cell& after) {
      return before == after.bits || is_undefined(after.marks);
    };
    if (!std::ranges::equal(run.buffers[n],
                            std::span(evaluation.buffers.at(run.binding(n))).first(run.buffers[n].size()),
                            is_unchanged))
      return true;
  }
  return false;
}

uint32_t reachable_blocks(const Module& module) {
  size_t count = 0;
  for (const Function& function : module.functions())
    if (const auto skeleton = Skeleton::of(module, function); skeleton && !function.blocks.empty())
      count += ir::reverse_postorder(skeleton->branches).size();
  return static_cast<uint32_t>(count);
}

} // namespace ravel::spirv
