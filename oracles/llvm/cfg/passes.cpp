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
  /// In its place among the five.
  Structurizing,
  /// Anywhere, since it keeps every property.
  Keeping,
  /// Only before or after the five.
  Reshaping,
};

struct Row {
  std::string_view name;
  Role role;
  uint32_t weight = 0;
  /// To try in turn, if the name alone will not do for every release.
  std::array<std::string_view, 2> spellings{};
  std::span<const Property> needs{};
  std::span<const Property> promises{};
};

constexpr Row rows[] = {
    {"lower-switch", Role::Structurizing, 0, {"lower-switch", "lowerswitch"}, {}, no_switch},
    {"mergereturn", Role::Structurizing, 0, {}, {}, one_return},
    {"fix-irreducible", Role::Structurizing, 0, {}, only_branches, reducible},
    {"unify-loop-exits", Role::Structurizing, 0, {}, only_branches, one_exit},
    {"structurizecfg", Role::Structurizing, 0, {}, simple_loops, reducible},
    // Run by name, newer releases stop with an error unless one round reaches a fixed point, which is not promised.
    {"instcombine", Role::Keeping, 4, {"instcombine<no-verify-fixpoint>", "instcombine"}},
    {"sroa", Role::Keeping, 4},
    {"early-cse", Role::Keeping, 1},
    {"sink", Role::Keeping, 1},
    {"lcssa", Role::Keeping, 1},
    {"simplifycfg", Role::Reshaping, 6},
    {"jump-threading", Role::Reshaping, 5},
    {"loop-rotate", Role::Reshaping, 4, {"function(loop(loop-rotate))"}},
    {"loop-simplify", Role::Reshaping, 1},
    {"loop-simplifycfg", Role::Reshaping, 1, {"function(loop(loop-simplifycfg))"}},
    {"simple-loop-unswitch", Role::Reshaping, 1, {"function(loop(simple-loop-unswitch))"}},
    {"flatten-cfg", Role::Reshaping, 1, {"flatten-cfg", "flattencfg"}},
    {"break-crit-edges", Role::Reshaping, 1},
    {"correlated-propagation", Role::Reshaping, 1},
    {"sccp", Role::Reshaping, 1},
    {"adce", Role::Reshaping, 1},
    {"gvn", Role::Reshaping, 1},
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

void draw_others(Choices& choices, uint32_t count, bool reshaping, std::vector<std::string>& list) {
  std::array<uint32_t, std::size(rows)> weights{};
  std::ranges::transform(rows, weights.begin(),
                         [&](const Row& row) { return reshaping || row.role == Role::Keeping ? row.weight : 0; });
  for (uint32_t n = 0; n < count; ++n)
    list.emplace_back(rows[choices.weighted(weights)].name);
}

} // namespace

PassCatalog::PassCatalog(const Toolchain& toolchain) {
  // Asking is surer than a version number, which cannot place a build of the main branch.
  for (const Row& row : rows) {
    const auto [first, second] = row.spellings;
    if (!first.empty())
      spellings_[row.name] = second.empty() || toolchain.admit(Passes{std::string(first)}) ? first : second;
  }
}

std::vector<Pass> PassCatalog::read(std::string_view list) const {
  std::vector<Pass> passes;
  std::vector<std::string> pending = oracles::list_items(list);
  std::ranges::reverse(pending);
  while (!pending.empty()) {
    const std::string item = std::move(pending.back());
    pending.pop_back();
    if (const auto nested = item.starts_with("module(") ? inside(item, "module(") : inside(item, "function(")) {
      const std::vector<std::string> items = oracles::list_items(*nested);
      pending.insert(pending.end(), items.rbegin(), items.rend());
      continue;
    }
    Pass& pass = passes.emplace_back(
        item, item.starts_with("loop(") || item.starts_with("loop-mssa(") ? fmt::format("function({})", item) : item);
    const Row* row = find_row(std::string_view(item).substr(0, item.find('<')));
    if (!row)
      continue;
    pass = {std::string(row->name), item, row->role == Role::Structurizing ? Reach::ControlFlow : Reach::Function,
            row->needs, row->promises};
    if (const auto spelling = spellings_.find(row->name); spelling != spellings_.end() && !item.contains('<'))
      pass.spelling = spelling->second;
  }
  return passes;
}

std::string pipeline_text(std::span<const Pass> passes) {
  std::vector<std::string> items;
  // `opt` reads a pipeline at the level of its first pass, and only that of modules takes every kind.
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
  for (const Row& row : rows)
    names.emplace_back(row.name);
  return names;
}

std::string draw_passes(Choices& choices) {
  if (choices.percent(35))
    return std::string(structurizing_passes);

  std::vector<std::string> core{"lower-switch", "fix-irreducible", "unify-loop-exits", "structurizecfg"};
  if (choices.one_in(4))
    core.resize(choices.below(core.size()));
  if (!core.empty() && choices.one_in(6))
    core.insert(core.begin() + 1, "unify-loop-exits");
  if (choices.percent(70))
    core.insert(core.begin() + choices.below(core.size() + 1), "mergereturn");

  std::vector<std::string> list;
  draw_others(choices, core.empty() ? choices.between(2, 5) : choices.below(4), true, list);
  for (std::string& pass : core) {
    list.push_back(std::move(pass));
    draw_others(choices, choices.one_in(10) ? 1 : 0, false, list);
  }
  draw_others(choices, choices.one_in(3) ? choices.between(1, 2) : 0, true, list);
  return join(list, ",");
}

} // namespace ravel::llvm_ir
