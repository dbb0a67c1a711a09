#pragma once

#include "pipeline/spirv/emitter/runtime.h"

namespace ravel::spirv::emitter {

/// What the code of one function shares.
struct FunctionContext {
  const ir::Program& program;
  const ir::Inputs& inputs;
  const ir::Function& function;
  Builder& builder;
  Runtime& runtime;
  const IndexVector<ir::FunctionId, Id>& function_ids;
  /// Each value's id. It is filled in as definitions are emitted, which is before their uses, since dominators come
  /// first.
  IndexVector<ir::ValueId, Id> ids;
  /// The function's OpVariables, which must open its first block.
  Code variables;
  /// The ids of the function's `const` instructions, and of the composites made of them alone.
  std::set<Id> constants;

  Id type_of(ir::ValueId value) const { return builder.type(function.type(value)); }
  Words ids_of(std::span<const ir::ValueId> values) const;
  Id new_variable(Id type);
};

/// A function's return type: void, the type of its one result, or a structure of several.
Id result_type(Builder& builder, const ir::Function& function);

void emit_instruction(FunctionContext& context, Code& code, const ir::Instruction& instruction);

} // namespace ravel::spirv::emitter
