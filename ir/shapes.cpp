#include "ir/shapes.h"

#include "ir/call_graph.h"
#include "ir/shapes_analysis.h"

#include <algorithm>

namespace ravel::ir {
namespace {

struct Row {
  Shape shape;
  std::string_view name;
  std::string_view summary;
};

using enum Shape;
constexpr auto rows = std::to_array<Row>({
    {Switch, "switch", "a switch"},
    {Call, "call", "a call of either kind"},
    {IndirectCall, "indirect-call", "an indirect call"},
    {Recursion, "recursion", "a function that can call itself"},
    {Yield, "yield", "a yield"},
    {I64, "i64", "an i64 value"},
    {Ref, "ref", "a ref value"},
    {Array, "array", "a load or a store"},
    {Copy, "copy", "a copy"},
    {Loop, "loop", "a cycle"},
    {NestedLoop, "nested-loop", "a cycle inside another"},
    {MultiLevelExit, "multi-level-exit", "an edge that leaves two cycles"},
    {SelfLoop, "self-loop", "a block that branches to itself"},
    {SharedHeader, "shared-header", "a natural loop with back edges from two blocks"},
    {LatchToTwoHeaders, "latch-to-two-headers", "a block with back edges to the entries of two cycles"},
    {Irreducible, "irreducible", "a cycle with two or more entries"},
    {NestedIrreducible, "nested-irreducible", "an irreducible cycle inside another cycle, or round one"},
    {ThreeEntries, "three-entries", "a cycle with three or more entries"},
    {EntrySelfLoop, "entry-self-loop", "an entry of an irreducible cycle that branches to itself"},
    {BranchToTwoEntries, "branch-to-two-entries", "a block that branches to two entries of one cycle"},
    {LatchToTwoEntries, "latch-to-two-entries", "a block that branches to two entries of a cycle that it is in"},
    {DuplicateEdge, "duplicate-edge", "a cond_br whose edges have one target"},
    {DuplicateSwitchTarget, "duplicate-switch-target", "a switch with two edges to one target"},
    {WideMerge, "wide-merge", "a block that three or more edges lead to"},
    {InfiniteLoop, "infinite-loop", "a cycle with no way out"},
    {DeadEnd, "dead-end", "a path to `unreachable`"},
    {UnreachableBlock, "unreachable-block", "a block that no path leads to"},
    {SeveralReturns, "several-returns", "a function with two or more returns"},
    {YieldInLoop, "yield-in-loop", "a yield in a cycle"},
    {SharedResume, "shared-resume", "two yields with one resume block"},
    {CrossedArms, "crossed-arms", "a declared selection with a branch from one arm to the start of the other"},
    {EmptyBlock, "empty-block", "a block, not the first, that holds only a br"},
    {SelfLoopCall, "self-loop-call", "a call in a block that branches to itself"},
    {EntryPhi, "entry-phi", "a phi in an entry of an irreducible cycle"},
    {EntryI1Phi, "entry-i1-phi", "an i1 phi in an entry of an irreducible cycle"},
    {CopyFeedsPhi, "copy-feeds-phi", "a copy passed to a block that several edges lead to"},
    {ArgumentSwap, "argument-swap", "an edge that swaps or rotates its target's parameters"},
    {ConstantCondition, "constant-condition", "a cond_br or switch on a constant"},
    {DivergentBranch, "divergent-branch", "a cond_br or switch on a value that may differ between lanes"},
    {ConditionAsData, "condition-as-data", "a cond_br's condition, not a constant, that is also read as data"},
    {I1RoundLoop, "i1-round-loop", "an i1 phi in an entry of a cycle"},
    {I1OutOfLoop, "i1-out-of-loop", "an i1, not a constant, made in a cycle and used after it"},
    {ExitOnInnerLoop, "exit-on-inner-loop", "a cycle's exit condition that depends on a value from a cycle inside it"},
    {UniformAfterDivergentLoop, "uniform-after-divergent-loop",
     "a value that is uniform in a cycle, used after lanes have left that cycle at different times"},
    {CompareAfterDivergentLoop, "compare-after-divergent-loop",
     "a compare in a cycle, used after lanes have left that cycle at different times"},
    {ReadAfterDivergentLoop, "read-after-divergent-loop",
     "a word read from memory in a cycle, or a value made of it, used after lanes have left at different times"},
    {ManyLiveValues, "many-live-values", "more than 128 values, constants aside, live into one block"},
    {RefAcrossYield, "ref-across-yield", "a ref that is live across a yield"},
    {ManyArguments, "many-arguments", "a call with more than 32 arguments, not all of one type"},
    {LateI1Argument, "late-i1-argument", "a call that passes an i1 after 16 or more arguments"},
    {IdInDeepCallee, "id-in-deep-callee", "lane or group ids that are read only two or more calls deep"},
    {YieldInCallee, "yield-in-callee", "a yield outside the first function"},
    {PartialWave, "partial-wave", "a group whose lanes are no multiple of 32"},
});

constexpr auto shapes = [] {
  std::array<Shape, rows.size()> all{};
  std::ranges::transform(rows, all.begin(), &Row::shape);
  return all;
}();
static_assert(std::ranges::is_sorted(shapes) && shapes.size() == std::to_underlying(PartialWave) + 1);
static_assert(shapes.size() <= 64, "a ShapeSet is one word");

ShapeSet argument_shapes(const Function& function, const Instruction& call) {
  constexpr size_t late = 16;
  const auto arguments = std::span(call.operands).subspan(call.op == Op::CallIndirect ? 1 : 0);
  ShapeSet found;
  for (size_t position = 0; const ValueId argument : arguments) {
    const Type type = function.type(argument);
    found.insert_if(arguments.size() >= many_arguments && type != function.type(arguments[0]), ManyArguments);
    found.insert_if(position++ >= late && type == Type::I1, LateI1Argument);
  }
  return found;
}

ShapeSet plain_features(const Function& function) {
  ShapeSet found;
  for (const Block& block : function.blocks) {
    for_each_definition(block, [&](ValueId value) {
      found.insert_if(function.type(value) == Type::I64, I64);
      found.insert_if(function.type(value) == Type::Ref, Ref);
    });
    for (const Instruction& instruction : block.instructions) {
      found.insert_if(!instruction.callees.empty(), Call);
      found.insert_if(instruction.op == Op::CallIndirect, IndirectCall);
      found.insert_if(instruction.op == Op::Load || instruction.op == Op::Store, Array);
      found.insert_if(instruction.op == Op::Copy, Copy);
    }
  }
  return found;
}

/// The shapes of each function that can be called, and those that depend on how deep it is.
ShapeSet called_shapes(const Program& program) {
  ShapeSet found;
  IndexVector<FunctionId, std::optional<uint32_t>> depth(program.functions.size());
  depth[entry_function] = 0;
  std::optional<uint32_t> first_id_depth;
  std::vector<FunctionId> queue{entry_function};
  for (size_t next = 0; next < queue.size(); ++next) {
    const FunctionId id = queue[next];
    const Function& function = program.functions[id];
    const ShapeAnalysis analysis(function);
    found.insert(graph_shapes(analysis));
    found.insert(value_shapes(analysis));
    for (BlockId block : analysis.reachable()) {
      found.insert_if(id != entry_function && function.blocks[block].terminator.kind == TerminatorKind::Yield,
                      YieldInCallee);
      for (const Instruction& instruction : function.blocks[block].instructions) {
        if (!first_id_depth && (instruction.op == Op::LaneId || instruction.op == Op::GroupId))
          first_id_depth = depth[id];
        found.insert(argument_shapes(function, instruction));
        for (FunctionId callee : instruction.callees)
          if (!depth[callee]) {
            depth[callee] = *depth[id] + 1;
            queue.push_back(callee);
          }
      }
    }
  }
  found.insert_if(first_id_depth >= 2U, IdInDeepCallee);
  return found;
}

} // namespace

std::span<const Shape> all_shapes() { return shapes; }
std::string_view name(Shape shape) { return rows[std::to_underlying(shape)].name; }
std::string_view summary(Shape shape) { return rows[std::to_underlying(shape)].summary; }

std::optional<Shape> find_shape(std::string_view name) {
  for (const Row& row : rows)
    if (row.name == name)
      return row.shape;
  return std::nullopt;
}

ShapeSet shapes_of(const Case& subject) {
  ShapeSet found = called_shapes(subject.program);
  for (const Function& function : subject.program.functions)
    found.insert(plain_features(function));
  const CallGraph calls(subject.program);
  found.insert_if(std::ranges::count(calls.recursive, true) != 0, Recursion);
  found.insert_if(subject.launch.lanes_per_group() % wave_lanes != 0, PartialWave);
  return found;
}

} // namespace ravel::ir
