#pragma once

#include "fuzzers/generators/inputs.h"

namespace ravel::fuzzers {

/// A call that stands under its own branch, taken while the depth that is left is not 0.
struct RecursiveCall {
  ir::BlockId test;
  ir::BlockId block;
  ir::FunctionId callee;
};

/// One function's part in the program.
struct Role {
  std::vector<ir::Type> parameters;
  std::vector<ir::Type> results;
  /// The callees of each call that it makes. More than one make it indirect.
  std::vector<std::vector<ir::FunctionId>> calls;
  /// All its calls go in this block, which no lane gets to.
  std::optional<ir::BlockId> idle_block;
  std::optional<RecursiveCall> recursive_call;
  /// Its first parameter is the depth of recursion that is left.
  bool takes_depth = false;
  /// Its branches are all uniform, and so is the choice of it in an indirect call.
  bool uniform = false;
  bool reads_ids = false;
};
using Roles = IndexVector<ir::FunctionId, Role>;

/// Gives a skeleton its parameters, instructions and conditions, and puts it in SSA form.
void write_body(ir::Function& function, ir::FunctionId id, const Roles& roles, const Swarm& swarm, InputPlan& plan,
                Choices& choices);

} // namespace ravel::fuzzers
