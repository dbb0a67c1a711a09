#include "oracles/llvm/cfg/passes.h"

#include "oracles/settings.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::llvm_ir {
namespace {

using enum Property;

constexpr Property only_branches[] = {PlainTerminators, NoSwitch};
constexpr Property simple_loops[] = {PlainTerminators, NoSwitch, Reducible, OneExitPerLoop};
constexpr Property no_switch[] = {NoSwitch};
constexpr Property one_return[] = {OneReturn};
constexpr Property reducible[] = {Reducible};
constexpr Property one_exit[] = {OneExitPerLoop};

/// Where a drawn list may put a pass.
enum class Role : uint8_t {
  /// One of the five structurizing passes, which has its own place among them.
  Structurizing,
  /// A pass that may go anywhere, since it keeps every property that the five need.
  Keeping,
  /// A pass that may go only before or after the five.
  Reshaping,
};
using enum Role;

struct Row {
  std::string_view name;
  Role role;
  uint32_t weight = 0;
  /// For a pass on loops, the adaptor that runs it on each loop of a function.
  std::string_view adaptor{};
  /// The parameters that the pass gets in half of all draws.
  std::string_view parameters{};
  /// The spellings to try in turn, if the name alone will not do for every release.
  std::array<std::string_view, 2> spellings{};
  std::span<const Property> needs{};
  std::span<const Property> promises{};
};

constexpr Row rows[] = {
    {.name = "lower-switch",
     .role = Structurizing,
     .spellings = {"lower-switch", "lowerswitch"},
     .promises = no_switch},
    {.name = "mergereturn", .role = Structurizing, .promises = one_return},
    {.name = "fix-irreducible", .role = Structurizing, .needs = only_branches, .promises = reducible},
    {.name = "unify-loop-exits", .role = Structurizing, .needs = only_branches, .promises = one_exit},
    {.name = "structurizecfg", .role = Structurizing, .needs = simple_loops, .promises = reducible},
    // If `instcombine` is run by name, newer releases stop with an error unless one round reaches a fixed point, which
    // the pass does not promise.
    {"instcombine", Keeping, 8, {}, {}, {"instcombine<no-verify-fixpoint>", "instcombine"}},
    {"sroa", Keeping, 5},
    {"early-cse", Keeping, 2},
    {"sink", Keeping, 2},
    {"lcssa", Keeping, 1},
    // Passes on branches.
    {"simplifycfg",
     Reshaping,
     10,
     {},
     "forward-switch-cond;switch-range-to-icmp;switch-to-lookup;hoist-common-insts;sink-common-insts"},
    {"jump-threading", Reshaping, 8},
    {"dfa-jump-threading", Reshaping, 4},
    {"flatten-cfg", Reshaping, 2, {}, {}, {"flatten-cfg", "flattencfg"}},
    {"break-crit-edges", Reshaping, 1},
    {"callsite-splitting", Reshaping, 1},
    {"tailcallelim", Reshaping, 1},
    {"speculative-execution", Reshaping, 1},
    {"adce", Reshaping, 2},
    // Passes on loops.
    {"loop-simplify", Reshaping, 1},
    {"loop-rotate", Reshaping, 6, "loop"},
    {"loop-simplifycfg", Reshaping, 3, "loop"},
    {"simple-loop-unswitch", Reshaping, 4, "loop-mssa", "nontrivial"},
    {"loop-unroll", Reshaping, 4, {}, "runtime;partial;upperbound"},
    {"loop-deletion", Reshaping, 2, "loop"},
    {"loop-idiom", Reshaping, 1, "loop"},
    {"loop-bound-split", Reshaping, 1, "loop"},
    {"loop-reduce", Reshaping, 2, "loop"},
    {"indvars", Reshaping, 4, "loop"},
    {"licm", Reshaping, 4, "loop-mssa"},
    {"irce", Reshaping, 1},
    {"loop-vectorize", Reshaping, 1},
    // Passes on values, most of which use what the control flow says of them.
    {"correlated-propagation", Reshaping, 4},
    {"constraint-elimination", Reshaping, 3},
    {"sccp", Reshaping, 2},
    {"gvn", Reshaping, 4},
    {"gvn-hoist", Reshaping, 1},
    {"gvn-sink", Reshaping, 1},
    {"dse", Reshaping, 1},
    {"reg2mem", Reshaping, 1},
};

const Row* find_row(std::string_view name) {
  const Row* row =
      std::ranges::find_if(rows, [&](const Row& known) { return name == known.name || name == known.spellings[1]; });
  return row == std::end(rows) || name.empty() ? nullptr : row;
}

std::optional<std::string_view> inside(std::string_view item, std::string_view opening) {
  if (!item.starts_with(opening) || !item.ends_with(')'))
    return std::nullopt;
  return item.substr(opening.size(), item.size() - opening.size() - 1);
}

std::string with_parameters(const Row& row) { return fmt::format("{}<{}>", row.name, row.parameters); }

const Row* row_of(std::string_view item) { return find_row(item.substr(0, item.find('<'))); }

std::vector<std::string> opened_items(std::string_view list) {
  std::vector<std::string> opened;
  std::vector<std::string> pending = oracles::list_items(list);
  std::ranges::reverse(pending);
  while (!pending.empty()) {
    std::string item = std::move(pending.back());
    pending.pop_back();
    if (const auto nested = item.starts_with("module(") ? inside(item, "module(") : inside(item, "function(")) {
      const std::vector<std::string> items = oracles::list_items(*nested);
      pending.insert(pending.end(), items.rbegin(), items.rend());
    } else {
      opened.push_back(std::move(item));
    }
  }
  return opened;
}

/// The spellings that releases have for an item of a list, the newest first.
std::vector<std::string> spellings_of(const std::string& item, bool of_plugin) {
  // `opt` finds the level of its own passes by their names, but not that of a plugin's.
  if (of_plugin)
    return {item, fmt::format("function({})", item), fmt::format("function(loop-mssa({}))", item),
            fmt::format("cgscc({})", item)};
  const Row* row = row_of(item);
  if (!row)
    return {item.starts_with("loop(") || item.starts_with("loop-mssa(") ? fmt::format("function({})", item) : item};
  std::vector<std::string> spellings{item};
  if (!row->spellings[0].empty() && !item.contains('<'))
    spellings.assign(row->spellings.begin(), row->spellings.end());
  if (!row->adaptor.empty())
    for (std::string& spelling : spellings)
      spelling = fmt::format("function({}({}))", row->adaptor, spelling);
  return spellings;
}

void draw_others(Choices& choices, uint32_t count, bool reshaping, std::vector<std::string>& list) {
  std::array<uint32_t, std::size(rows)> weights{};
  std::ranges::transform(rows, weights.begin(),
                         [&](const Row& row) { return reshaping || row.role == Keeping ? row.weight : 0; });
  for (uint32_t n = 0; n < count; ++n) {
    const Row& row = rows[choices.weighted(weights)];
    list.push_back(!row.parameters.empty() && choices.percent(50) ? with_parameters(row) : std::string(row.name));
  }
}

std::vector<std::string> draw_list(Choices& choices) {
  if (choices.percent(25))
    return oracles::list_items(structurizing_passes);

  std::vector<std::string> core{"lower-switch", "fix-irreducible", "unify-loop-exits", "structurizecfg"};
  if (choices.one_in(4))
    core.resize(choices.below(core.size()));
  if (!core.empty() && choices.one_in(6))
    core.insert(core.begin() + 1, "unify-loop-exits");
  if (choices.percent(70))
    core.insert(core.begin() + choices.below(core.size() + 1), "mergereturn");

  std::vector<std::string> list;
  // A pass is likeliest to go wrong on a graph that few others have tidied: an optimised one trips the five
  // structurizing passes an eighth as often as a generated one. So lists are short.
  const bool optimised_first = core.empty() || choices.percent(30);
  draw_others(choices, optimised_first ? choices.between(2, 14) : choices.below(2), true, list);
  for (std::string& pass : core) {
    list.push_back(std::move(pass));
    draw_others(choices, choices.one_in(10) ? 1 : 0, false, list);
  }
  draw_others(choices, choices.below(6), true, list);
  return list;
}

/// Adds some of the plugins' passes to a list. Nothing is known of what they preserve, so they stay out of the stretch
/// of structurizing passes, which have preconditions.
void add_plugins_passes(Choices& choices, std::span<const oracles::Plugin> plugins, std::vector<std::string>& list) {
  if (choices.one_in(4))
    list.clear();
  for (uint32_t count = choices.between(1, 3); count > 0; --count) {
    std::vector<size_t> structurizing;
    for (size_t n = 0; n < list.size(); ++n)
      if (const Row* row = row_of(list[n]); row != nullptr && row->role == Structurizing)
        structurizing.push_back(n);
    size_t place = choices.below(list.size() + 1);
    if (!structurizing.empty() && place > structurizing.front() && place <= structurizing.back())
      place = structurizing.front();
    list.insert(list.begin() + static_cast<ptrdiff_t>(place),
                choices.pick(plugins[choices.below(plugins.size())].passes));
  }
}

} // namespace

std::string PassCatalog::plugin_of(const std::string& item) const {
  for (const oracles::Plugin& plugin : plugins_)
    if (std::ranges::count(plugin.passes, item) != 0)
      return plugin.name;
  return {};
}

void PassCatalog::ask_about(std::span<const std::string> items) const {
  std::vector<std::string> unknown;
  std::string pipeline = "no-op-module";
  for (const std::string& item : items)
    if (!spellings_.contains(item) && std::ranges::count(unknown, item) == 0) {
      unknown.push_back(item);
      pipeline += "," + spellings_of(item, !plugin_of(item).empty())[0];
    }
  // A build has nearly all of the passes, so they are tried together, and in halves if that fails.
  if (unknown.size() > 1 && !toolchain_.admit(Passes{pipeline})) {
    ask_about(std::span(unknown).first(unknown.size() / 2));
    ask_about(std::span(unknown).subspan(unknown.size() / 2));
    return;
  }
  for (const std::string& item : unknown)
    for (const std::string& spelling : spellings_of(item, !plugin_of(item).empty())) {
      const Result<> admitted = unknown.size() > 1 ? Result<>() : toolchain_.admit(Passes{"no-op-module," + spelling});
      if (admitted) {
        spellings_[item] = spelling;
        break;
      }
      spellings_[item] = error("{} cannot run '{}': {}", toolchain_.version(), item,
                               plugin_of(item).empty() ? admitted.error().message : "the plugin has no such pass");
    }
}

Result<std::vector<Pass>> PassCatalog::read(std::string_view list) const {
  const std::vector<std::string> items = opened_items(list);
  ask_about(items);
  std::vector<Pass> passes;
  for (const std::string& item : items) {
    // LLVM 23 has no `mergereturn`, and no other pass needs what it promises.
    if (list == structurizing_passes && item == "mergereturn" && !spellings_.at(item))
      continue;
    RAVEL_LET(spelling, spellings_.at(item));
    if (const Row* row = row_of(item))
      passes.push_back({std::string(row->name), spelling,
                        row->role == Structurizing ? Reach::ControlFlow : Reach::Function, row->needs, row->promises});
    else
      passes.push_back({.name = item, .spelling = spelling, .plugin = plugin_of(item)});
  }
  return passes;
}

std::string PassCatalog::draw(Choices& choices) const {
  static const std::vector<std::string> all = drawn_passes();
  ask_about(all);
  std::vector<std::string> list = draw_list(choices);
  std::erase_if(list, [&](const std::string& item) { return !spellings_.at(item); });
  if (!plugins_.empty())
    add_plugins_passes(choices, plugins_, list);
  return join(list, ",");
}

std::string with_preparing_passes(std::string_view list) {
  std::vector<std::string> items;
  const auto is_listed = [&](const Row& row) {
    return std::ranges::any_of(items, [&](const std::string& item) { return row_of(item) == &row; });
  };
  for (const std::string& item : opened_items(list)) {
    const Row* needy = row_of(item);
    for (const Row& row : rows)
      if (needy && &row < needy && std::ranges::find_first_of(row.promises, needy->needs) != row.promises.end() &&
          !is_listed(row))
        items.emplace_back(row.name);
    items.push_back(item);
  }
  return items.size() == opened_items(list).size() ? std::string(list) : join(items, ",");
}

std::string pipeline_text(std::span<const Pass> passes) {
  std::vector<std::string> items;
  // `opt` reads a pipeline at the level of its first pass, and only a pipeline on modules takes every kind of pass. So
  // `verify` goes first.
  if (passes.size() > 1 && widest_reach(passes) == Reach::Module)
    items.emplace_back("verify");
  for (const Pass& pass : passes)
    items.push_back(pass.spelling);
  return items.empty() ? "verify" : join(items, ",");
}

Reach widest_reach(std::span<const Pass> passes) {
  return passes.empty() ? Reach::ControlFlow : std::ranges::max_element(passes, {}, &Pass::reach)->reach;
}

std::vector<std::string> drawn_passes() {
  std::vector<std::string> names;
  for (const Row& row : rows) {
    names.emplace_back(row.name);
    if (!row.parameters.empty())
      names.push_back(with_parameters(row));
  }
  return names;
}

} // namespace ravel::llvm_ir
