#include "fuzzers/generators/assemble.h"

#include "fuzzers/generators/body.h"
#include "fuzzers/generators/routes.h"
#include "fuzzers/generators/swarm_types.h"
#include "ir/edit.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::FunctionId;
using ir::Type;

ir::Function bare_graph(const ir::Function& skeleton, size_t position) {
  ir::Function bare{.name = position == 0 ? "main" : fmt::format("f{}", position)};
  bare.blocks.reserve(skeleton.blocks.size());
  for (const ir::Block& block : skeleton.blocks) {
    ir::Terminator terminator{block.terminator.kind};
    for (const ir::Edge& edge : block.terminator.edges)
      terminator.edges.push_back({edge.target});
    bare.blocks.add({{}, {}, std::move(terminator), block.merge, block.continue_target});
  }
  return bare;
}

/// Gives each function its role. Calls go to later functions, apart from the one recursive call. So the functions up
/// to the last one with a yield are the only ones that may yield.
class Casting {
public:
  Casting(ir::Program& program, const Swarm& swarm, Choices& choices, std::optional<BlockId> idle_block)
      : functions_(program.functions), count_(static_cast<uint32_t>(functions_.size())), swarm_(swarm),
        choices_(choices), roles_(count_), depths_(count_, 0), first_recursive_(count_) {
    role(0).idle_block = idle_block;
    for (FunctionId id : functions_.ids())
      if (has_yield(functions_[id]))
        may_yield_ = index(id) + 1;
  }

  Roles cast() {
    const bool yields_may_recurse = swarm_.limits.recursive_yields && !swarm_.limits.uniform_yields;
    const uint32_t lowest = yields_may_recurse ? 1 : std::max(may_yield_, 1U);
    if (swarm_.recursion && lowest < count_)
      first_recursive_ = choices_.between(lowest, count_ - 1);
    role(0).results = {swarm_.uses(Type::I64) && choices_.one_in(2) ? Type::I64 : Type::I32};
    for (uint32_t callee = 1; callee < count_; ++callee)
      add_callee(callee);
    if (first_recursive_ < count_)
      add_recursive_call();
    for (uint32_t i = 0; i < count_; ++i) {
      role(i).uniform = swarm_.limits.uniform_yields && i < may_yield_;
      role(i).reads_ids =
          swarm_.ids == IdUse::DeepCallee ? depths_[i] >= 2 : swarm_.ids == IdUse::Anywhere || role(i).uniform;
    }
    return std::move(roles_);
  }

private:
  Role& role(uint32_t position) { return roles_[id_at<FunctionId>(position)]; }
  ir::Function& function(uint32_t position) { return functions_[id_at<FunctionId>(position)]; }

  void draw_signature(Role& callee) {
    if (callee.takes_depth)
      callee.parameters.push_back(Type::I32);
    const bool wide = swarm_.wide_calls && choices_.percent(70);
    const uint32_t parameters = wide ? choices_.between(20, 64) : choices_.below(5);
    while (callee.parameters.size() < parameters)
      callee.parameters.push_back(choices_.one_in(3) ? Type::I32 : choices_.pick(swarm_.types));
    const uint32_t results = wide && choices_.one_in(3) ? choices_.between(4, 20)
                             : swarm_.locals != 0 && choices_.one_in(2)
                                 ? choices_.between(2, 3)
                                 : choices_.pick(std::array{0U, 1U, 1U, 1U, 1U, 1U, 2U, 2U, 3U});
    while (callee.results.size() < results)
      callee.results.push_back(callee.results.empty() && !choices_.one_in(4) ? Type::I32 : choices_.pick(swarm_.types));
  }

  void add_callee(uint32_t position) {
    Role& callee = role(position);
    callee.takes_depth = position >= first_recursive_;
    const bool returns = can_return(function(position));
    std::vector<FunctionId> callees{id_at<FunctionId>(position)};
    // The callers are the functions before the first callee.
    uint32_t callers = position;
    if (swarm_.indirect_calls && returns && position > 1 && position != first_recursive_ &&
        can_return(function(position - 1)) && choices_.percent(70)) {
      callee.parameters = role(position - 1).parameters;
      callee.results = role(position - 1).results;
      callees.push_back(id_at<FunctionId>(--callers));
      if (choices_.one_in(4))
        callees = {callees[0], callees[1], callees[1], callees[0]};
    } else {
      draw_signature(callee);
      if (swarm_.indirect_calls && choices_.one_in(3))
        callees.push_back(callees[0]);
    }
    if (!returns && !role(0).idle_block)
      return;
    depths_[position] = count_;
    const bool chain = swarm_.ids == IdUse::DeepCallee;
    for (uint32_t sites = swarm_.caution > 0 ? 1 : choices_.pick(std::array{1U, 1U, 1U, 1U, 1U, 2U, 2U, 3U}); sites > 0;
         --sites) {
      const uint32_t caller = chain || choices_.one_in(2) ? callers - 1 : choices_.below(callers);
      role(caller).calls.push_back(callees);
      for (FunctionId id : callees)
        depths_[index(id)] = std::min(depths_[index(id)], depths_[caller] + 1);
    }
  }

  void add_recursive_call() {
    const uint32_t caller = choices_.between(first_recursive_, count_ - 1);
    const uint32_t callee = choices_.one_in(2) ? caller : choices_.between(first_recursive_, caller);
    ir::Function& skeleton = function(caller);
    BlockId test = id_at<BlockId>(choices_.below(skeleton.blocks.size()));
    if (swarm_.caution > 0)
      test = ir::entry_block;
    const BlockId after = ir::split_block(skeleton, test, 0);
    const BlockId block = ir::split_edge(skeleton, test, 0);
    skeleton.blocks[test].terminator = {ir::TerminatorKind::CondBr, {}, {{block}, {after}}};
    role(caller).recursive_call = {test, block, id_at<FunctionId>(callee)};
  }

  IndexVector<FunctionId, ir::Function>& functions_;
  uint32_t count_;
  const Swarm& swarm_;
  Choices& choices_;
  Roles roles_;
  std::vector<uint32_t> depths_;
  uint32_t first_recursive_;
  /// The number of functions, from the first on, that may yield.
  uint32_t may_yield_ = 0;
};

} // namespace

bool can_return(const ir::Function& skeleton) {
  return returning_blocks(skeleton, ir::control_flow_graph(skeleton))[ir::entry_block];
}

bool has_yield(const ir::Function& skeleton) {
  return std::ranges::any_of(skeleton.blocks,
                             [](const ir::Block& block) { return block.terminator.kind == ir::TerminatorKind::Yield; });
}

std::optional<ir::Case> assemble(std::span<const ir::Function> skeletons, const ir::Launch& launch, const Swarm& swarm,
                                 Choices& choices, std::optional<BlockId> idle_block) {
  ir::Case subject{.launch = launch};
  ir::Program& program = subject.program;
  program.array_words = swarm.array_words;
  program.global_words = swarm.has(ir::Feature::Pointers) ? pointed_words : 0;
  program.ieee_floats = swarm.has(ir::Feature::Ieee);
  for (const ir::Function& skeleton : skeletons)
    program.functions.add(bare_graph(skeleton, program.functions.size()));
  const Roles roles = Casting(program, swarm, choices, idle_block).cast();
  InputPlan plan{.most_alike = std::min(4 + static_cast<uint32_t>(ir::block_count(program)) / 8, 16U),
                 .least_uniform = program.global_words,
                 .uniform_branches = swarm.uniform_percent != 0 || swarm.limits.uniform_yields};
  for (FunctionId id : program.functions.ids())
    write_body(program.functions[id], id, roles, swarm, plan, choices);
  const bool must_yield = swarm.limits.prefer_yields && !idle_block && std::ranges::any_of(skeletons, has_yield);
  if (!choose_inputs(subject, plan, must_yield, choices))
    return std::nullopt;
  return subject;
}

} // namespace ravel::fuzzers
