#include "pipeline/structurizer/connect.h"

#include "ir/edit.h"
#include "ir/ssa.h"
#include "pipeline/frame.h"

#include <algorithm>
#include <deque>

namespace ravel::structurizer {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

/// An edge of the input that now leads to a new block.
struct Detour {
  BlockId from;
  uint32_t edge;
  BlockId destination;
};

/// Lists the edges that have moved, and splits the edges that SPIR-V cannot have: a second one to the same block, and a
/// case that breaks or continues.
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

/// Gives each block the number by which a route names it. A cycle's entries have consecutive numbers, so that one
/// comparison tests for all of them.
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

/// A link is a block that the layout added. One from which a lane can get to a test is routed: it takes a frame, whose
/// tag is the route and whose slots hold the destination's arguments. Any other link has one destination, and takes
/// just that destination's arguments.
class Connector {
public:
  Connector(ir::Function& function, const ir::Graph& flow, const ir::Cycles& cycles)
      : function_(function), inputs_(flow.size()), laid_out_(function.blocks.size()),
        numbers_(number_destinations(flow, cycles)), detours_(find_detours(function, flow)),
        frame_of_(function.blocks.size()), destinations_(laid_out_) {}

  void run(std::span<const RouteTest> tests) {
    if (!tests.empty())
      assign_frames(tests);
    std::erase_if(detours_, [&](const Detour& detour) { return frame_of_[edge_of(detour).target] == nullptr; });
    for (const Detour& detour : detours_)
      frame_of_[edge_of(detour).target]->make_room(parameter_types(detour.destination));
    for (const Detour& detour : detours_) {
      ir::Edge& edge = edge_of(detour);
      edge.arguments =
          frame_of_[edge.target]->pack(function_, detour.from, numbers_[detour.destination], edge.arguments);
    }
    for (size_t position = inputs_; position < laid_out_; ++position)
      pass_on(id_at<BlockId>(position));
    for (const RouteTest& test : tests)
      add_condition(test);
  }

private:
  bool is_link(BlockId block) const { return index(block) >= inputs_ && index(block) < laid_out_; }
  ir::Edge& edge_of(const Detour& detour) { return function_.blocks[detour.from].terminator.edges[detour.edge]; }
  std::vector<Type> parameter_types(BlockId block) const {
    return ir::types_of(function_, function_.blocks[block].parameters);
  }

  /// Finds the routed links and gives each a frame. Those that an edge joins share one.
  void assign_frames(std::span<const RouteTest> tests) {
    const ir::Graph graph = ir::control_flow_graph(function_);
    IndexVector<BlockId, bool> routed(graph.size());
    std::vector<BlockId> work;
    for (const RouteTest& test : tests)
      work.push_back(test.block);
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      if (!is_link(block) || routed[block])
        continue;
      routed[block] = true;
      std::ranges::copy(graph.predecessors(block), std::back_inserter(work));
    }

    for (const RouteTest& test : tests) {
      if (frame_of_[test.block] != nullptr)
        continue;
      pipeline::Frame& frame = frames_.emplace_back();
      for (work = {test.block}; !work.empty();) {
        const BlockId block = work.back();
        work.pop_back();
        if (!routed[block] || std::exchange(frame_of_[block], &frame) != nullptr)
          continue;
        std::ranges::copy(graph.predecessors(block), std::back_inserter(work));
        std::ranges::copy(graph.successors(block), std::back_inserter(work));
      }
    }
  }

  /// The block of the input that `block` leads to, which is itself if it is no link. It must not be a routed link.
  BlockId destination(BlockId block) {
    std::vector<BlockId> chain;
    for (; is_link(block); block = destinations_[block].value_or(function_.blocks[block].terminator.edges[0].target))
      chain.push_back(block);
    for (const BlockId link : chain)
      destinations_[link] = block;
    return block;
  }

  void pass_on(BlockId link) {
    ir::Block& block = function_.blocks[link];
    if (block.terminator.edges.empty())
      return;
    const pipeline::Frame* frame = frame_of_[link];
    for (const Type type : frame ? frame->types() : parameter_types(destination(link)))
      ir::add_parameter(function_, link, type);
    for (ir::Edge& edge : block.terminator.edges)
      edge.arguments = frame_of_[edge.target] == frame
                           ? block.parameters
                           : frame->unpack(block.parameters, parameter_types(destination(edge.target)));
  }

  void add_condition(const RouteTest& test) {
    const auto constant = [&](size_t bits) { return ir::append_constant(function_, test.block, Type::I32, bits); };
    const ValueId route = function_.blocks[test.block].parameters[0];
    const ValueId first = constant(numbers_[test.destinations[0]]);
    ValueId condition{};
    if (test.destinations.size() == 1) {
      condition = ir::append(function_, test.block, Op::Eq, Type::I1, {route, first});
    } else {
      const ValueId offset = ir::append(function_, test.block, Op::Sub, Type::I32, {route, first});
      condition = ir::append(function_, test.block, Op::ULt, Type::I1, {offset, constant(test.destinations.size())});
    }
    function_.blocks[test.block].terminator.operands = {condition};
  }

  ir::Function& function_;
  size_t inputs_;
  size_t laid_out_;
  IndexVector<BlockId, uint32_t> numbers_;
  std::vector<Detour> detours_;
  std::deque<pipeline::Frame> frames_;
  /// The frame of each routed link, and null for every other block.
  IndexVector<BlockId, pipeline::Frame*> frame_of_;
  IndexVector<BlockId, std::optional<BlockId>> destinations_;
};

/// Where a definition no longer dominates a use, assigns poison to the value in the nearest block that dominates them
/// all, and returns whether there was such a value. Without the poison it would be live back to the entry block, along
/// paths that no lane takes.
///
/// That overwrites nothing. A lane gets from the definition back to that block only through the header of a loop round
/// both, where the value is dead, since nothing inside a cycle dominates its entries.
bool poison_bypassed_values(ir::Function& function) {
  const ir::Dominators dominators(ir::control_flow_graph(function));
  IndexVector<ValueId, std::optional<BlockId>> home(function.value_types.size());
  IndexVector<ValueId, bool> bypassed(home.size());
  for (const BlockId block : dominators.preorder()) {
    const auto mention = [&](ValueId value, bool defines) {
      if (!home[value]) {
        home[value] = block;
        bypassed[value] = !defines;
      }
      for (; !dominators.dominates(*home[value], block); home[value] = dominators.immediate(*home[value]))
        bypassed[value] = true;
    };
    ir::for_each_definition(function.blocks[block], [&](ValueId value) { mention(value, true); });
    ir::for_each_use(function.blocks[block], [&](ValueId value) { mention(value, false); });
  }
  for (const ValueId value : home.ids())
    if (bypassed[value])
      function.blocks[*home[value]].instructions.push_back({Op::Poison, {value}});
  return std::ranges::find(bypassed, true) != bypassed.end();
}

} // namespace

void connect(ir::Function& function, const ir::Graph& flow, const ir::Cycles& cycles,
             std::span<const RouteTest> tests) {
  Connector(function, flow, cycles).run(tests);
}

void repair_values(ir::Function& function) {
  if (poison_bypassed_values(function))
    ir::rebuild_ssa(function, ir::Unassigned::Poison);
  else
    ir::renumber_values(function);
}

} // namespace ravel::structurizer
