#include "pipeline/spirv/validator/rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::spirv {
namespace {

struct RuleInfo {
  Rule rule;
  std::string_view name;
  std::string_view section;
};

constexpr RuleInfo rules[] = {
    {Rule::Version, "version", "the environment"},
    {Rule::Label, "label", "2.16.1"},
    {Rule::EntryTarget, "entry-target", "2.16.1"},
    {Rule::BlockOrder, "block-order", "2.16.1"},
    {Rule::MergePlacement, "merge-placement", "OpLoopMerge, OpSelectionMerge"},
    {Rule::BranchOperand, "branch-operand", "OpBranchConditional, OpSwitch"},
    {Rule::DistinctTargets, "distinct-targets", "OpBranchConditional"},
    {Rule::Phi, "phi", "OpPhi"},
    {Rule::Limit, "limit", "2.17"},
    {Rule::SharedMerge, "shared-merge", "2.11.1"},
    {Rule::HeaderDominatesMerge, "header-dominates-merge", "2.11.1"},
    {Rule::BackEdgeTarget, "back-edge-target", "2.11.1"},
    {Rule::OneBackEdge, "one-back-edge", "2.11.1"},
    {Rule::MergeIsContinue, "merge-is-continue", "2.11.1"},
    {Rule::HeaderDominatesContinue, "header-dominates-continue", "2.11.1"},
    {Rule::ContinueDominatesBackEdge, "continue-dominates-back-edge", "2.11.1"},
    {Rule::BackEdgePostDominates, "back-edge-post-dominates", "2.11.1"},
    {Rule::ConstructExit, "construct-exit", "2.11.3"},
    {Rule::ContinueExit, "continue-exit", "2.11.3"},
    {Rule::ContinueEntry, "continue-entry", "2.11.3"},
    {Rule::NestedMerge, "nested-merge", "2.11.3"},
    {Rule::ConstructEntry, "construct-entry", "2.11.3"},
    {Rule::SwitchDominatesCase, "switch-dominates-case", "2.11.3"},
    {Rule::FallthroughFork, "fallthrough-fork", "2.11.3"},
    {Rule::FallthroughJoin, "fallthrough-join", "2.11.3"},
    {Rule::FallthroughOrder, "fallthrough-order", "2.11.3"},
    {Rule::ConsecutiveTargets, "consecutive-targets", "2.11.3"},
    {Rule::UndeclaredSelection, "undeclared-selection", "2.16.2"},
    {Rule::Reconvergence, "reconvergence", "SPV_KHR_maximal_reconvergence"},
};
static_assert(std::size(rules) == std::to_underlying(Rule::Reconvergence) + 1);
static_assert(std::ranges::is_sorted(rules, {}, &RuleInfo::rule));

} // namespace

std::string_view name(Rule rule) { return rules[std::to_underlying(rule)].name; }
std::string_view section(Rule rule) { return rules[std::to_underlying(rule)].section; }

std::string to_string(const Breach& breach) { return fmt::format("{}: {}", name(breach.rule), breach.message); }

} // namespace ravel::spirv
