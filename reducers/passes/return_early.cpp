// Ends a block with a return, and so drops the region after it.
#include "ir/graph.h"
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

namespace {

/// The block's last value of that type. Failing that, a value with no definition, which becomes zero.
ValueId latest_value(Function& function, const Block& block, Type type) {
  ValueId latest = function.value_types.add(type);
  const auto consider = [&](ValueId value) { latest = function.type(value) == type ? value : latest; };
  for_each_definition(block, consider);
  for_each_terminator_use(block.terminator, consider);
  return latest;
}

} // namespace

Edits return_early(const Case& subject, const Profile& /*profile*/) {
  Edits edits;
  for (FunctionId id : subject.program.functions.ids())
    for (BlockId last : reverse_postorder(control_flow_graph(subject.program.functions[id]))) {
      const Site site{id, last};
      if (!site.block_in(subject).terminator.edges.empty())
        edits.emplace_back([=](Case& edited) {
          Function& function = site.function_in(edited);
          Block& block = site.block_in(edited);
          std::vector<ValueId> results;
          results.reserve(function.result_types.size());
          for (Type type : function.result_types)
            results.push_back(latest_value(function, block, type));
          block.terminator = Terminator::ret(std::move(results));
          block.merge = block.continue_target = std::nullopt;
        });
    }
  return edits;
}

} // namespace ravel::reducers
