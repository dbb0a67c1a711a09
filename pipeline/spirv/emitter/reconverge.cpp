#include "pipeline/spirv/emitter/reconverge.h"

#include "ir/call_graph.h"
#include "ir/edit.h"
#include "pipeline/spirv/validator/constructs.h"

#include <utility>

namespace ravel::spirv::emitter {
namespace {

bool returns_within_construct(const ir::Function& function) {
  const Constructs constructs(Skeleton::of(function), ir::Dominators(ir::structural_graph(function)));
  for (const BlockId block : function.blocks.ids())
    if (function.blocks[block].terminator.kind == ir::TerminatorKind::Return &&
        constructs.inside(block) != whole_function)
      return true;
  return false;
}

/// A function that calls `callee` from inside a switch that has only a default.
ir::Function wrapper_of(const ir::Function& function, ir::FunctionId callee) {
  ir::Function wrapper{function.name + ".merged", function.result_types};
  const BlockId header = wrapper.blocks.add({});
  const BlockId body = wrapper.blocks.add({});
  const BlockId merge = wrapper.blocks.add({});
  ir::Instruction call{.op = ir::Op::Call, .callees = {callee}};
  for (const ir::ValueId parameter : function.parameters())
    call.operands.push_back(add_parameter(wrapper, header, function.type(parameter)));
  for (const ir::Type type : function.result_types)
    call.results.push_back(wrapper.value_types.add(type));
  const ir::ValueId zero = append_constant(wrapper, header, ir::Type::I32, 0);
  wrapper.blocks[header].terminator = {ir::TerminatorKind::Switch, {zero}, {{body}}};
  wrapper.blocks[header].merge = merge;
  wrapper.blocks[merge].terminator = ir::Terminator::ret(call.results);
  wrapper.blocks[body].terminator = ir::Terminator::br({merge});
  wrapper.blocks[body].instructions.push_back(std::move(call));
  return wrapper;
}

} // namespace

ir::Program reconverge_after_calls(ir::Program program) {
  const ir::CallGraph calls(program);
  for (const ir::FunctionId id : calls.callees_first) {
    if (!calls.may_yield[ir::entry_function] || calls.may_yield[id] || !returns_within_construct(program.functions[id]))
      continue;
    ir::Function wrapper = wrapper_of(program.functions[id], id_at<ir::FunctionId>(program.functions.size()));
    ir::Function wrapped = std::exchange(program.functions[id], std::move(wrapper));
    program.functions.add(std::move(wrapped));
  }
  return program;
}

} // namespace ravel::spirv::emitter
