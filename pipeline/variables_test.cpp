#include "fuzzers/generators/generate.h"
#include "ir/case_testing.h"
#include "ir/edit.h"
#include "ir/ssa.h"
#include "pipeline/memory_form.h"

namespace ravel::pipeline {
namespace {

using ir::BlockId;
using ir::ValueId;

/// Rewrites a function to use variables in the place of block parameters, and then restores its SSA form.
class Rewriter {
public:
  Rewriter(ir::Function& function, const IndexVector<VariableId, ir::Type>& types) : function_(function) {
    for (const ir::Type type : types)
      cells_.add(function.value_types.add(type));
  }

  ValueId cell(VariableId variable) const { return cells_[variable]; }
  ValueId load(BlockId block, ValueId from) {
    return append(function_, block, ir::Op::Copy, function_.type(from), {from});
  }
  void store(BlockId block, VariableId variable, ValueId value) {
    function_.blocks[block].instructions.push_back({ir::Op::Copy, {cell(variable)}, {value}});
  }
  void finish() {
    for (const BlockId block : function_.blocks.ids()) {
      if (block != ir::entry_block)
        function_.blocks[block].parameters.clear();
      for (ir::Edge& edge : function_.blocks[block].terminator.edges)
        edge.arguments.clear();
    }
    rebuild_ssa(function_, ir::Unassigned::Zero);
  }

private:
  ir::Function& function_;
  IndexVector<VariableId, ValueId> cells_;
};

/// Does what variables.h asks: the copies stand in a block on each edge.
void use_variables(ir::Function& function) {
  const ir::Function old = function;
  const Variables variables = find_variables(old);
  Rewriter rewriter(function, variables.types);
  const auto rename = [&](ValueId& value) {
    value = variables.of[value] ? rewriter.cell(*variables.of[value]) : value;
  };
  for (const BlockId block : old.blocks.ids()) {
    for_each_definition(function.blocks[block], rename);
    for_each_use(function.blocks[block], rename);
    for (size_t number = 0; const ir::Edge& edge : old.blocks[block].terminator.edges) {
      const BlockId between = split_edge(function, block, number++);
      std::vector<std::pair<VariableId, ValueId>> copies;
      for (size_t n = 0; ValueId argument : edge.arguments)
        if (const auto variable = variables.of[old.blocks[edge.target].parameters[n++]];
            variables.of[argument] != variable) {
          rename(argument);
          copies.emplace_back(*variable, rewriter.load(between, argument));
        }
      for (const auto& [variable, value] : copies)
        rewriter.store(between, variable, value);
    }
  }
  rewriter.finish();
}

/// Does what memory_form.h asks, for a function whose edges to one target all pass the same arguments.
void use_memory(ir::Function& function) {
  const ir::Function old = function;
  const MemoryForm form(old, false);
  Rewriter rewriter(function, form.types());
  const auto rename = [&](ValueId& value) { value = form.home(value) ? rewriter.cell(*form.home(value)) : value; };
  for (const BlockId id : old.blocks.ids()) {
    ir::Block& block = function.blocks[id];
    for_each_definition(block, rename);
    for_each_use(block, rename);
    for (const ValueId parameter : old.blocks[id].parameters)
      if (const auto inbox = form.inbox(parameter))
        block.instructions.insert(block.instructions.begin(),
                                  {ir::Op::Copy, {rewriter.cell(*form.home(parameter))}, {rewriter.cell(*inbox)}});
    std::map<ValueId, ValueId> loaded;
    const ir::Terminator& terminator = old.blocks[id].terminator;
    for (const ValueId value : form.reads(terminator))
      loaded[value] = rewriter.load(id, form.home(value) ? rewriter.cell(*form.home(value)) : value);
    for (size_t n = 0; n < terminator.operands.size(); ++n)
      block.terminator.operands[n] = loaded.at(terminator.operands[n]);
    for (const ir::Edge& edge : terminator.edges)
      for (size_t n = 0; n < edge.arguments.size(); ++n)
        if (const auto variable = form.destination(edge, n))
          rewriter.store(id, *variable, loaded.at(edge.arguments[n]));
  }
  rewriter.finish();
}

void expect_same_traces(void (*rewrite)(ir::Function&), ir::ShapeSet avoid) {
  for (uint64_t seed = 0; seed < 400; ++seed) {
    Choices choices(seed);
    const ir::Case subject = fuzzers::generate_case(choices, {.most_drawn_blocks = 60, .lanes = 8, .avoid = avoid});
    ir::Case rewritten = subject;
    for (ir::Function& function : rewritten.program.functions)
      rewrite(function);
    ASSERT_EQ(ir::testing::traces(rewritten), ir::testing::traces(subject)) << seed;
  }
}

TEST(Variables, HoldEachValueWhereverItIsUsed) { expect_same_traces(use_variables, {}); }

TEST(MemoryForm, AStoreForAnEdgeThatIsNotTakenDoesNoHarm) {
  expect_same_traces(use_memory, {ir::Shape::DuplicateEdge, ir::Shape::DuplicateSwitchTarget});
}

TEST(Variables, OneThatIsAssignedOnSomePathsIsOne) {
  const ir::Case subject = ir::testing::parse(R"(
    func @main -> i32 {
    ^entry:
      %c: i1 = const 1
      %first: i32 = const 1
      cond_br %c, ^set, ^join(%first)
    ^set:
      %second: i32 = const 2
      br ^join(%second)
    ^join(%x: i32):
      cond_br %c, ^again, ^end(%x)
    ^again:
      %third: i32 = const 3
      br ^end(%third)
    ^end(%y: i32):
      return %y
    })");
  const Variables variables = find_variables(subject.program.functions[ir::entry_function]);
  EXPECT_EQ(variables.types.size(), 1U);
  EXPECT_EQ(std::ranges::count(variables.of, VariableId{0}), 5);
}

TEST(MemoryForm, AParameterThatIsReadAfterItsLoopGetsAnInbox) {
  const ir::Case subject = ir::testing::parse(R"(
    func @main -> i32 {
    ^entry:
      %one: i32 = const 1
      br ^loop(%one)
    ^loop(%i: i32):
      %next: i32 = add %i, %one
      %again: i1 = eq %i, %one
      cond_br %again, ^loop(%next), ^end
    ^end:
      return %i
    })");
  const ir::Function& function = subject.program.functions[ir::entry_function];
  EXPECT_TRUE(MemoryForm(function, false).inbox(function.blocks[BlockId{1}].parameters[0]));
}

} // namespace
} // namespace ravel::pipeline
