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
using enum Role;

struct Row {
  std::string_view name;
  Role role;
  uint32_t weight = 0;
  /// For a pass on loops, what runs it on a function's.
  std::string_view adaptor{};
  /// Half of all draws give the pass these.
  std::string_view parameters{};
  /// To try in turn, if the name alone will not do for every release.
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
    // Run by name, newer releases stop with an error unless one round reaches a fixed point, which is not promised.
    {"instcombine", Keeping, 8, {}, {}, {"instcombine<no-verify-fixpoint>", "instcombine"}},
    {"sroa", Keeping, 5},
    {"early-cse", Keeping, 2},
    {"sink", Keeping, 2},
    {"lcssa", Keeping, 1},
    // Branches.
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
    // Loops.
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
    // Values, by what the graph says of them.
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

void draw_others(Choices& choices, uint32_t count, bool reshaping, std::vector<std::string>& list) {
  std::array<uint32_t, std::size(rows)> weights{};
  std::ranges::transform(rows, weights.begin(),
                         [&](const Row& row) { return reshaping || row.role == Keeping ? row.weight : 0; });
  for (uint32_t n = 0; n < count; ++n) {
    const Row& row = rows[choices.weighted(weights)];
    list.push_back(!row.parameters.empty() && choices.percent(50) ? with_parameters(row) : std::string(row.name));
  }
}

} // namespace

PassCatalog::PassCatalog(const Toolchain& toolchain) {
  // Asking is surer than a version number, which cannot place a build of the main branch.
  for (const Row& row : rows) {
    const auto [first, second] = row.spellings;
    if (!first.empty())
      spellings_[row.name] = toolchain.admit(Passes{std::string(first)}) ? first : second;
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
    pass = {std::string(row->name), item, row->role == Structurizing ? Reach::ControlFlow : Reach::Function, row->needs,
            row->promises};
    if (const auto spelling = spellings_.find(row->name); spelling != spellings_.end() && !item.contains('<'))
      pass.spelling = spelling->second;
    if (!row->adaptor.empty())
      pass.spelling = fmt::format("function({}({}))", row->adaptor, pass.spelling);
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
  for (const Row& row : rows) {
    names.emplace_back(row.name);
    if (!row.parameters.empty())
      names.push_back(with_parameters(row));
  }
  return names;
}

std::string draw_passes(Choices& choices, ListLength length) {
  const bool brief = length == ListLength::Short;
  if (choices.percent(brief ? 35 : 15))
    return std::string(structurizing_passes);

  std::vector<std::string> core{"lower-switch", "fix-irreducible", "unify-loop-exits", "structurizecfg"};
  if (choices.one_in(4))
    core.resize(choices.below(core.size()));
  if (!core.empty() && choices.one_in(6))
    core.insert(core.begin() + 1, "unify-loop-exits");
  if (choices.percent(70))
    core.insert(core.begin() + choices.below(core.size() + 1), "mergereturn");

  std::vector<std::string> list;
  // Making and judging a case costs as much as ten passes, so most lists are long. The length comes mostly after the
  // five: an optimised graph trips them an eighth as often as a generated one.
  const bool optimised_first = core.empty() || choices.percent(15);
  const uint32_t least = brief ? 1 : 8;
  const uint32_t most_after = optimised_first ? 12 : 34;
  draw_others(choices, optimised_first ? choices.between(least, 4 * least) : choices.below(3), true, list);
  for (std::string& pass : core) {
    list.push_back(std::move(pass));
    draw_others(choices, choices.one_in(10) ? 1 : 0, false, list);
  }
  draw_others(choices, choices.between(0, brief ? 1 : most_after), true, list);
  return join(list, ",");
}

} // namespace ravel::llvm_ir
