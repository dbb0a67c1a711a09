#include "oracles/spirv/samples/samples.h"

#include "ir/oracle_choice.h"
#include "oracles/spirv/evaluator/closeness.h"
#include "oracles/spirv/evaluator/trials.h"
#include "oracles/spirv/samples/explore.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using evaluator::Closeness;
using evaluator::Subgroups;
using oracles::Outcome;
using oracles::undecided;

/// The evaluator takes about a tenth of a second for the usual budget. The long one is for a shader that needs more on
/// every input.
constexpr uint64_t usual_run_budget = 2'000'000, long_run_budget = 16'000'000;
constexpr size_t samples_of_one_group = 6, samples_of_more_groups = 2;
constexpr std::string_view repeating_words = "These settings repeat it: ";
constexpr std::string_view advice = "give it inputs with buffers= and groups=";

bool reads_group_id(const Module& module) {
  return std::ranges::any_of(module.globals(), [](const Instruction& global) {
    using enum spv::BuiltIn;
    if (global.opcode != spv::Op::OpDecorate || spv::Decoration{global.operands[1]} != spv::Decoration::BuiltIn)
      return false;
    const spv::BuiltIn builtin{global.operands[2]};
    return builtin == WorkgroupId || builtin == GlobalInvocationId || builtin == NumWorkgroups;
  });
}

/// The launches to try. The first is the plainest, in which the fewest lanes can race.
std::vector<ir::Dimensions> launches_for(const Module& module, const Interface& interface, const Given& given) {
  if (given.group_count)
    return {*given.group_count};
  if (!interface.is_compute())
    return {interface.model == spv::ExecutionModel::Vertex ? ir::Dimensions{24, 1, 1} : ir::Dimensions{4, 4, 1}};
  if (!given.buffers.empty() || !reads_group_id(module))
    return {{1, 1, 1}};
  const ir::Dimensions& size = interface.group_size;
  // A shader whose group is one lane has its parallelism between groups.
  if (size == ir::Dimensions{1, 1, 1})
    return {{1, 1, 1}, {8, 1, 1}, {3, 2, 2}};
  return {{1, 1, 1}, {2, size[1] > 1 ? 2U : 1U, size[2] > 1 ? 2U : 1U}};
}

bool gives_all(const Given& given, const Interface& interface) {
  return !given.buffers.empty() && std::ranges::all_of(interface.resources, [&](const Resource& resource) {
    return resource.use == Resource::Use::Output || given.buffers.contains(resource.binding);
  });
}

oracles::OrOutcome<Sample> sample_of(const Module& module, MadeRun made, const Subgrouping& subgrouping,
                                     bool has_race) {
  Sample sample{
      .settings = with_run({}, made.run, made.spellings), .has_race = has_race, .subgroup_size = subgrouping.size};
  sample.run = std::move(made.run);
  sample.run.subgroup_size = subgrouping.is_promised ? subgrouping.size : 0;
  Dispatch dispatch = sample.dispatch();
  std::vector<bool> is_run(module.bound());
  dispatch.on_block = [&](uint32_t /*lane*/, Id label) { is_run[label] = true; };
  Evaluation& expected = sample.expected = evaluate(module, dispatch);
  if (const auto& incident = expected.stop ? expected.stop : expected.undefined_use)
    return std::unexpected(undecided(fmt::format("the input cannot be run: {}", incident->message),
                                     fmt::format("lane {}, block %{}", incident->lane, incident->block)));
  for (Id label = 0; label < is_run.size(); ++label)
    if (is_run[label])
      sample.blocks.insert(label);

  const Subgroups subgroups = !subgrouping.is_driver    ? Subgroups::AsScheduled
                              : subgrouping.is_promised ? Subgroups::OfAnySeating
                                                        : Subgroups::OfAnySize;
  if (has_race)
    sample.doubt = undecided("two lanes race for one word");
  else if (Outcome checked = check_one_answer(module, std::move(dispatch), subgroups, expected); !checked.passed())
    sample.doubt = std::move(checked);
  else if (expected.inexact_use)
    sample.doubt = left_to_floats(expected.inexact_use->message);
  // If an inexact value steers an address, a driver might go another way, and then never end or leave its memory,
  // through no bug of its own.
  if (subgrouping.is_driver && expected.has_inexact_address)
    return std::unexpected(left_to_floats("an inexact value is an address"));
  return sample;
}

/// Why a search has found no input with an effect.
Outcome lack_of(const Explored& explored) {
  const auto commonest = std::ranges::max_element(explored.incidents, {}, [](const auto& kind) { return kind.second; });
  if (commonest == explored.incidents.end())
    return undecided(fmt::format("the shader changes nothing on any made-up input; {}", advice));
  const auto& [reason, message] = commonest->first;
  if (reason == Incident::Reason::Unsupported)
    return undecided(message);
  if (!explored.runs.empty())
    return undecided(fmt::format("the shader changes nothing on the made-up inputs that it is defined on, and on the "
                                 "others {}; {}",
                                 message, advice));
  return undecided(fmt::format("no made-up input can be run: {}; {}", message, advice));
}

/// Whether the words that differ are the expected ones in other places, as when lanes append to a list in another
/// order.
bool is_rearranged(const Sample& sample, std::span<const std::vector<uint32_t>> buffers) {
  std::vector<Cell> missing;
  std::vector<Cell> found;
  for (size_t n = 0; n < buffers.size(); ++n) {
    const std::vector<Cell>& expected = sample.expected.buffers.at(sample.run.binding(n));
    for (size_t word = 0; word < buffers[n].size(); ++word)
      if (expected[word].bits != buffers[n][word]) {
        missing.push_back(expected[word]);
        found.push_back({buffers[n][word]});
      }
  }
  std::ranges::sort(missing, {}, &Cell::bits);
  std::ranges::sort(found, {}, &Cell::bits);
  for (size_t n = 0; n < missing.size(); ++n)
    if (evaluator::closeness(missing, found, n) != Closeness::Agree)
      return false;
  return true;
}

/// A pass may give each element of an array a binding of its own, and then the two modules take different inputs.
bool keeps_bindings(const Interface& made, const Interface& original) {
  const auto descriptors = [](const Interface& interface) {
    std::set<Binding> bindings(interface.images.begin(), interface.images.end());
    for (const Resource& resource : interface.resources)
      if (resource.is_buffer())
        bindings.insert(resource.binding);
    return bindings;
  };
  const std::set<Binding> before = descriptors(original);
  const std::set<Binding> after = descriptors(made);
  return std::ranges::includes(before, after) && std::ranges::all_of(before, [&](Binding binding) {
           return after.contains(binding) || !after.contains({binding.set, binding.binding});
         });
}

std::string repeating_line(const Sample& sample) {
  return fmt::format("{}groups={},buffers={}\n", repeating_words, sample.settings.at("groups"),
                     sample.settings.at("buffers"));
}

} // namespace

Dispatch Sample::dispatch() const {
  Dispatch made = dispatch_of(run);
  made.schedule.subgroup_size = subgroup_size;
  made.finds_races = !has_race;
  return made;
}

Outcome Sample::compare(std::span<const std::vector<uint32_t>> actual) const {
  Outcome outcome = compare_buffers(expected, run, actual);
  const bool order_matters = doubt && (expected.freedoms.order_is_seen || expected.freedoms.order_decides);
  return !outcome.passed() && order_matters && is_rearranged(*this, actual) ? oracles::pass() : outcome;
}

void Sample::correct(std::span<std::vector<uint32_t>> actual) const {
  for (size_t n = 0; n < actual.size() && !doubt; ++n) {
    const std::vector<Cell>& wanted = expected.buffers.at(run.binding(n));
    std::vector<Cell> found(wanted.size());
    std::ranges::transform(actual[n], found.begin(), [](uint32_t bits) { return Cell{bits}; });
    for (size_t word = 0; word < found.size(); ++word)
      if (evaluator::closeness(wanted, found, word) == Closeness::Wrong)
        actual[n][word] = wanted[word].bits;
  }
}

Samples Samples::find(const Module& module, const Given& given, const Subgrouping& subgrouping) {
  Samples found;
  const auto interface = interface_of(module);
  if (!interface) {
    found.lack_ = undecided(interface.error().message);
    return found;
  }
  found.interface_ = *interface;
  found.is_for_driver_ = subgrouping.is_driver;
  found.blocks_ = reachable_blocks(module);
  const auto is_named = [&](const Resource& resource) { return given.buffers.contains(resource.binding); };
  if (!given.buffers.empty() && !interface->resources.empty() && std::ranges::none_of(interface->resources, is_named)) {
    found.lack_ = undecided("buffers= names none of the shader's bindings");
    return found;
  }
  found.is_given_ = gives_all(given, *interface);
  const auto add = [&](MadeRun made, bool has_race) {
    auto sample = sample_of(module, std::move(made), subgrouping, has_race);
    if (sample)
      found.samples_.push_back(*std::move(sample));
    else
      found.lack_ = std::move(sample).error();
  };
  const std::vector<ir::Dimensions> launches = launches_for(module, *interface, given);
  if (found.is_given_) {
    MadeRun made = Blueprint(*interface, given, launches[0], false).make({});
    found.first_tried_ = made.run;
    add(std::move(made), false);
    return found;
  }

  Exploration how{launches[0], subgrouping.size, false, usual_run_budget, samples_of_one_group};
  Explored explored = explore(module, *interface, given, how);
  found.first_tried_ = explored.first;
  found.lack_ = lack_of(explored);
  const auto take = [&] {
    for (MadeRun& made : explored.runs)
      add(std::move(made), how.allows_races);
  };
  const auto is_barren_after = [&](Incident::Reason reason, std::string_view words) {
    return std::ranges::none_of(found.samples_, [](const Sample& one) { return has_effect(one.expected, one.run); }) &&
           std::ranges::any_of(explored.incidents, [&](const auto& kind) {
             return kind.first.first == reason && kind.first.second.contains(words);
           });
  };
  take();
  if (is_barren_after(Incident::Reason::Steps, "") || is_barren_after(Incident::Reason::Unsupported, "longer")) {
    how.run_budget = long_run_budget;
    how.limit = 1;
    explored = explore(module, *interface, given, how);
    take();
    return found;
  }
  if (!subgrouping.is_driver && is_barren_after(Incident::Reason::Race, "")) {
    how.allows_races = true;
    explored = explore(module, *interface, given, how);
    take();
  }
  how.limit = samples_of_more_groups;
  for (const ir::Dimensions& launch : std::span(launches).subspan(1)) {
    how.group_count = launch;
    explored = explore(module, *interface, given, how);
    take();
  }
  return found;
}

void Samples::append(Samples others) { std::ranges::move(others.samples_, std::back_inserter(samples_)); }

Outcome Samples::judge(const std::function<Outcome(const Sample&)>& compare) const {
  std::optional<Outcome> open;
  std::set<Id> blocks;
  size_t effects_shown = 0;
  size_t open_count = 0;
  for (size_t n = 0; n < samples_.size(); ++n) {
    const Sample& sample = samples_[n];
    Outcome outcome = compare(sample);
    if (outcome.failed() && sample.doubt)
      outcome = undecided(sample.doubt->message, outcome.message + '\n' + sample.doubt->detail);
    if (outcome.is_fault() && !is_given_)
      outcome.detail += (outcome.detail.empty() || outcome.detail.ends_with('\n') ? "" : "\n") + repeating_line(sample);
    else if (outcome.is_fault() && n > 0)
      outcome.message = fmt::format("dispatch {}, {}", n + 1, outcome.message);
    if (outcome.is_fault())
      return outcome;
    if (outcome.passed()) {
      blocks.insert(sample.blocks.begin(), sample.blocks.end());
      effects_shown += is_given_ || has_effect(sample.expected, sample.run) ? 1 : 0;
    } else if (open_count++ == 0) {
      open = std::move(outcome);
    }
  }
  // A tool's output runs on the same evaluator as its input, so it may not have any undecided sample, as a driver may.
  if (effects_shown <= open_count || (open && (is_given_ || !is_for_driver_)))
    return open.value_or(lack_);
  Outcome passed = oracles::pass();
  passed.facts.coverage = {static_cast<uint32_t>(blocks.size()), blocks_};
  return passed;
}

Outcome Samples::judge_module(const Module& module) const {
  if (const auto made = interface_of(module); made && interface_ && !keeps_bindings(*made, *interface_))
    return undecided("the output is valid, but it has other bindings than the input");
  Outcome outcome = judge([&](const Sample& sample) { return judge_by(sample.expected, module, sample.dispatch()); });
  if (samples_.empty())
    outcome.message.insert(0, "the output is valid, but ");
  return outcome;
}

const Sample* Samples::named_in(const Outcome& failure) const {
  for (const Sample& sample : samples_)
    if ((failure.detail + '\n').contains(repeating_line(sample)))
      return &sample;
  return nullptr;
}

const Sample* Samples::behind(const Outcome& failure) const {
  const Sample* const named = named_in(failure);
  return named != nullptr || samples_.empty() ? named : &samples_.front();
}

std::optional<Given> run_behind(const Outcome& failure) {
  const size_t start = failure.detail.rfind(repeating_words);
  if (start == std::string::npos)
    return std::nullopt;
  auto choice = ir::parse_oracle_choice("any:" + first_line(failure.detail.substr(start + repeating_words.size())));
  const auto given = choice ? read_given(oracles::with_fallbacks(choice->settings, run_setting_specs())) : error("");
  return given ? std::optional(*given) : std::nullopt;
}

oracles::OrOutcome<void> check_dispatchable(const Interface& interface) {
  if (!interface.is_compute())
    return std::unexpected(oracles::skipped("a driver is given only compute shaders; spirv-opt takes the others"));
  if (!interface.images.empty())
    return std::unexpected(oracles::skipped("a driver is given only buffers; spirv-opt takes shaders with images"));
  return {};
}

} // namespace ravel::spirv
