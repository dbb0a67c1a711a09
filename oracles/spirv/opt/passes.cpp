#include "oracles/spirv/opt/passes.h"

#include "oracles/settings.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

struct Pass {
  std::string_view item;
  uint32_t weight;
  /// The pass that is put before this one. It either establishes a precondition, or gives this one something to work
  /// on.
  std::string_view after = {};
};

/// The passes that a campaign draws. Each of them must preserve what a compute shader does.
constexpr Pass passes[] = {
    {"inline-entry-points-exhaustive", 8},
    {"merge-return", 6, "eliminate-dead-branches"},
    {"eliminate-dead-branches", 5},
    {"eliminate-dead-code-aggressive", 6},
    {"eliminate-dead-functions", 1},
    {"merge-blocks", 6},
    {"cfg-cleanup", 3},
    {"ssa-rewrite", 5},
    {"eliminate-local-single-block", 1},
    {"eliminate-local-single-store", 2},
    {"private-to-local", 2},
    {"scalar-replacement<0>", 1},
    {"convert-local-access-chains", 1},
    {"if-conversion", 4},
    {"ccp", 4},
    {"simplify-instructions", 4},
    {"redundancy-elimination", 2},
    {"local-redundancy-elimination", 1},
    {"strength-reduction", 1},
    {"code-sink", 1},
    {"vector-dce", 1},
    {"eliminate-dead-inserts", 1},
    {"loop-invariant-code-motion", 2},
    {"loop-unswitch", 2},
    {"loop-unroll", 2, "ssa-rewrite"},
    {"loop-unroll-partial<2>", 1, "ssa-rewrite"},
    {"loop-peeling", 1, "ssa-rewrite"},
    {"loop-fusion<100>", 1, "ssa-rewrite"},
    {"loop-fission<2>", 1, "ssa-rewrite"},
};

constexpr uint32_t max_drawn_passes = 8;

} // namespace

bool is_preset(std::string_view item) { return item == "O" || item == "Os" || item == "-O" || item == "-Os"; }

std::string pass_name(std::string_view item) {
  const std::string_view dash = is_preset(item) ? "-" : "";
  item.remove_prefix(std::min(item.find_first_not_of('-'), item.size()));
  return std::string(dash) += item.substr(0, item.find_first_of("<="));
}

std::string pass_flag(std::string_view item) {
  std::string flag = (is_preset(item) ? "" : "--") + pass_name(item);
  if (const size_t start = item.find_first_of("<="); start != std::string_view::npos)
    (flag += '=') += item.substr(start + 1, item.find('>') - start - 1);
  return flag;
}

bool are_safe_passes(std::string_view list) {
  return std::ranges::all_of(oracles::list_items(list), [](const std::string& item) {
    const std::string flag = pass_flag(item);
    const size_t equals = flag.find('=');
    const auto is_it = [&](const Pass& pass) { return pass_name(pass.item) == pass_name(item); };
    return (is_preset(item) || std::ranges::any_of(passes, is_it)) &&
           (equals == std::string::npos || parse_unsigned(flag.substr(equals + 1)));
  });
}

std::vector<std::string> drawn_passes() {
  std::vector<std::string> items{"O", "Os"};
  for (const Pass& pass : passes)
    items.emplace_back(pass.item);
  return items;
}

std::string draw_passes(Choices& choices) {
  if (choices.one_in(3))
    return choices.one_in(2) ? "O" : "Os";
  std::array<uint32_t, std::size(passes)> weights{};
  std::ranges::transform(passes, weights.begin(), &Pass::weight);
  std::vector<std::string> items;
  for (uint32_t count = choices.between(1, max_drawn_passes); count > 0; --count) {
    const Pass& pass = passes[choices.weighted(weights)];
    if (!pass.after.empty())
      items.emplace_back(pass.after);
    items.emplace_back(pass.item);
  }
  return join(items, ",");
}

} // namespace ravel::spirv
