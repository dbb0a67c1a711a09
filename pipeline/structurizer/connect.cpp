#include "pipeline/structurizer/connect.h"

#include "ir/edit.h"
#include "ir/ssa.h"

#include <algorithm>

namespace ravel::structurizer {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

/// No case has this spelling, so it marks the copies that only stand for an assignment until SSA form is back.
constexpr uint64_t assignment = ir::copy_spellings;

/// An edge of the input that now leads to a new block.
struct Detour {
  BlockId from;
  uint32_t edge;
  BlockId destination;
};

/// Splits the edges that SPIR-V cannot have: a second one to the same block, and a case that breaks or continues.
std::vector<Detour> find_detours(ir::Function& function, const ir::Graph& flow) {
  IndexVector<BlockId, bool> ends_iteration(function.blocks.size());
  for (const ir::Block& block : function.blocks)
    if (block.continue_target)
      ends_iteration[*block.continue_target] = ends_iteration[*block.merge] = true;

  std::vector<Detour> detours;
  IndexVector<BlockId, std::optional<BlockId>> last_source(function.blocks.size());
  for (const BlockId block : flow.blocks()) {
    const bool is_switch = function.blocks[block].terminator.kind == ir::TerminatorKind::Switch;
    const auto destinations = flow.successors(block);
    for (uint32_t edge = 0; edge < destinations.size(); ++edge) {
      const BlockId target = function.blocks[block].terminator.edges[edge].target;
      Detour detour{block, edge, destinations[edge]};
      if (std::exchange(last_source[target], block) == block || (is_switch && ends_iteration[target]))
        detour = {ir::split_edge(function, block, edge), 0, destinations[edge]};
      if (target != detour.destination)
        detours.push_back(detour);
    }
  }
  return detours;
}

/// A cycle's entries have consecutive numbers, so that one comparison tests for all of them.
IndexVector<BlockId, uint32_t> number_destinations(const ir::Graph& flow, const ir::Cycles& cycles) {
  IndexVector<BlockId, uint32_t> numbers(flow.size());
  for (const BlockId block : flow.blocks())
    numbers[block] = index(block);
  auto next = static_cast<uint32_t>(flow.size());
  for (const ir::Cycle& cycle : cycles.all())
    if (cycle.irreducible())
      for (const BlockId entry : cycle.entries)
        numbers[entry] = next++;
  return numbers;
}

/// A link is a block that the layout added. One that leads to a test takes the route, and arguments pass it in
/// variables, which `ir::rebuild_ssa` sorts out. Any other has one destination, and takes that one's arguments.
class Connector {
public:
  Connector(ir::Function& function, const ir::Graph& flow, const ir::Cycles& cycles, std::span<const RouteTest> tests)
      : function_(function), tests_(tests), inputs_(flow.size()), laid_out_(function.blocks.size()),
        numbers_(number_destinations(flow, cycles)), detours_(find_detours(function, flow)), routed_(routed_links()),
        route_(function.value_types.add(Type::I32)), carriers_(flow.size()), destinations_(laid_out_) {}

  void run() {
    for (const Detour& detour : detours_)
      if (routed_[function_.blocks[detour.from].terminator.edges[detour.edge].target])
        send(detour);
    for (const RouteTest& test : tests_)
      add_condition(test);
    for (size_t position = inputs_; position < laid_out_; ++position)
      forward(id_at<BlockId>(position));
  }

private:
  bool is_link(BlockId block) const { return index(block) >= inputs_ && index(block) < laid_out_; }

  /// For a block that is no link, or a link that is not routed.
  BlockId destination(BlockId block) {
    std::vector<BlockId> chain;
    for (; is_link(block); block = destinations_[block].value_or(function_.blocks[block].terminator.edges[0].target))
      chain.push_back(block);
    for (const BlockId link : chain)
      destinations_[link] = block;
    return block;
  }

  void forward(BlockId link) {
    for (ir::Edge& edge : function_.blocks[link].terminator.edges) {
      if (routed_[link]) {
        edge.arguments =
            routed_[edge.target] ? function_.blocks[edge.target].parameters : carriers(destination(edge.target));
        continue;
      }
      for (const ValueId parameter : function_.blocks[destination(link)].parameters)
        edge.arguments.push_back(ir::add_parameter(function_, link, function_.type(parameter)));
    }
  }

  IndexVector<BlockId, bool> routed_links() const {
    const ir::Graph graph = ir::control_flow_graph(function_);
    IndexVector<BlockId, bool> found(graph.size());
    std::vector<BlockId> work;
    for (const RouteTest& test : tests_)
      work.push_back(test.block);
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      if (!is_link(block) || found[block])
        continue;
      found[block] = true;
      work.insert(work.end(), graph.predecessors(block).begin(), graph.predecessors(block).end());
    }
    return found;
  }

  /// The variables that hold a block's arguments on their way to it.
  const std::vector<ValueId>& carriers(BlockId destination) {
    if (carriers_[destination].empty())
      for (const ValueId parameter : function_.blocks[destination].parameters)
        carriers_[destination].push_back(function_.value_types.add(function_.type(parameter)));
    return carriers_[destination];
  }

  void send(const Detour& detour) {
    ir::Block& source = function_.blocks[detour.from];
    ir::Edge& edge = source.terminator.edges[detour.edge];
    const std::vector<ValueId> arguments = std::exchange(edge.arguments, {});
    for (size_t at = 0; at < arguments.size(); ++at)
      source.instructions.push_back({Op::Copy, {carriers(detour.destination)[at]}, {arguments[at]}, assignment});
    function_.blocks[edge.target].parameters = {route_};
    edge.arguments = {ir::append_constant(function_, detour.from, Type::I32, numbers_[detour.destination])};
  }

  void add_condition(const RouteTest& test) {
    const auto constant = [&](size_t bits) { return ir::append_constant(function_, test.block, Type::I32, bits); };
    const ValueId first = constant(numbers_[test.destinations[0]]);
    ValueId condition{};
    if (test.destinations.size() == 1) {
      condition = ir::append(function_, test.block, Op::Eq, Type::I1, {route_, first});
    } else {
      const ValueId offset = ir::append(function_, test.block, Op::Sub, Type::I32, {route_, first});
      condition = ir::append(function_, test.block, Op::ULt, Type::I1, {offset, constant(test.destinations.size())});
    }
    function_.blocks[test.block].terminator.operands = {condition};
  }

  ir::Function& function_;
  std::span<const RouteTest> tests_;
  size_t inputs_;
  size_t laid_out_;
  IndexVector<BlockId, uint32_t> numbers_;
  std::vector<Detour> detours_;
  IndexVector<BlockId, bool> routed_;
  ValueId route_;
  IndexVector<BlockId, std::vector<ValueId>> carriers_;
  IndexVector<BlockId, std::optional<BlockId>> destinations_;
};

/// Assigns poison to each variable in the nearest block that dominates all its mentions, unless that block assigns it.
/// Otherwise it would be live back to the entry block, along paths that no lane takes.
///
/// That overwrites nothing. A lane gets from an assignment back to that block only through the header of a loop round
/// both. A value of the input is dead there, since nothing inside a cycle dominates its entries; and arguments that
/// travel through a header are assigned outside its loop too.
void bound_lifetimes(ir::Function& function) {
  const ir::Dominators dominators(ir::control_flow_graph(function));
  IndexVector<ValueId, std::optional<BlockId>> home(function.value_types.size());
  IndexVector<ValueId, bool> assigned_at_home(home.size());
  for (const BlockId block : dominators.preorder()) {
    const auto mention = [&](ValueId value, bool assigns) {
      if (!home[value]) {
        home[value] = block;
        assigned_at_home[value] = assigns;
      }
      while (!dominators.dominates(*home[value], block)) {
        home[value] = dominators.immediate(*home[value]);
        assigned_at_home[value] = false;
      }
    };
    ir::for_each_definition(function.blocks[block], [&](ValueId value) { mention(value, true); });
    ir::for_each_use(function.blocks[block], [&](ValueId value) { mention(value, false); });
  }
  for (const ValueId value : home.ids())
    if (home[value] && !assigned_at_home[value])
      function.blocks[*home[value]].instructions.push_back({Op::Poison, {value}});
}

/// Only edges read the variables that carry arguments.
void forward_assignments(ir::Function& function) {
  IndexVector<ValueId, std::optional<ValueId>> source(function.value_types.size());
  for (ir::Block& block : function.blocks)
    std::erase_if(block.instructions, [&](const ir::Instruction& instruction) {
      if (instruction.op != Op::Copy || instruction.immediate != assignment)
        return false;
      source[instruction.results[0]] = instruction.operands[0];
      return true;
    });
  for (ir::Block& block : function.blocks)
    ir::for_each_terminator_use(block.terminator, [&](ValueId& value) { value = source[value].value_or(value); });
}

} // namespace

void connect(ir::Function& function, const ir::Graph& flow, const ir::Cycles& cycles,
             std::span<const RouteTest> tests) {
  Connector(function, flow, cycles, tests).run();
  // Without a test there is no path that the input lacked, so every definition still dominates its uses.
  if (tests.empty())
    return;
  bound_lifetimes(function);
  ir::rebuild_ssa(function, ir::Unassigned::Poison);
  forward_assignments(function);
}

} // namespace ravel::structurizer
