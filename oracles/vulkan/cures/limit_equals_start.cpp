#include "oracles/cures/rewriting.h"
#include "oracles/vulkan/cures/cures.h"

#include <algorithm>
#include <map>

namespace ravel::cures {
namespace {

/// The results of the comparisons for equality of `counter + step` with a constant that an edge gives the counter.
std::set<ir::ValueId> tests_against_start(const ir::Function& function) {
  std::map<ir::ValueId, const ir::Instruction*> definitions;
  for (const ir::Block& block : function.blocks)
    for (const ir::Instruction& instruction : block.instructions)
      if (instruction.results.size() == 1)
        definitions[instruction.results[0]] = &instruction;
  const auto defined_by = [&](ir::ValueId value, ir::Op op) {
    const auto found = definitions.find(value);
    return found != definitions.end() && found->second->op == op ? found->second : nullptr;
  };

  std::set<std::pair<ir::ValueId, uint64_t>> starts;
  for (const ir::Block& block : function.blocks)
    for (const ir::Edge& edge : block.terminator.edges)
      for (size_t n = 0; n < edge.arguments.size(); ++n)
        if (const ir::Instruction* start = defined_by(edge.arguments[n], ir::Op::Const))
          starts.emplace(function.blocks[edge.target].parameters[n], start->immediate);

  const auto is_test = [&](ir::ValueId left, ir::ValueId right) {
    const ir::Instruction* sum = defined_by(left, ir::Op::Add);
    const ir::Instruction* stepped = sum != nullptr ? sum : defined_by(left, ir::Op::Sub);
    const ir::Instruction* limit = defined_by(right, ir::Op::Const);
    return stepped != nullptr && limit != nullptr && std::ranges::any_of(stepped->operands, [&](ir::ValueId counter) {
             return starts.contains({counter, limit->immediate});
           });
  };
  std::set<ir::ValueId> tests;
  for (const auto& [result, test] : definitions)
    if ((test->op == ir::Op::Eq || test->op == ir::Op::Ne) &&
        (is_test(test->operands[0], test->operands[1]) || is_test(test->operands[1], test->operands[0])))
      tests.insert(result);
  return tests;
}

bool rewrite(ir::Case& subject) {
  Results tests;
  for (const ir::FunctionId function : subject.program.functions.ids())
    for (const ir::ValueId test : tests_against_start(subject.program.functions[function]))
      tests.emplace(function, test);
  return hide_operand(subject, 0, [&](ir::FunctionId function, const ir::Function&, const ir::Instruction& test) {
    return test.results.size() == 1 && tests.contains({function, test.results[0]});
  });
}

} // namespace

/// If a loop ends once its stepped counter equals the counter's first value, Mesa 22.3 takes it to end in its first
/// round. This hides one side of each such comparison from the compiler.
oracles::Cure limit_equals_start() { return {"limit-equals-start", rewrite}; }

} // namespace ravel::cures
