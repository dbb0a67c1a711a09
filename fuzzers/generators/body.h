#pragma once

#include "fuzzers/generators/inputs.h"

namespace ravel::fuzzers {

/// A recursive call that stands under a branch of its own, which is taken while the depth that is left is not 0.
struct RecursiveCall {
  ir::BlockId test;
  ir::BlockId block;
  ir::FunctionId callee;
};

/// One function's part in the program.
struct Role {
  std::vector<ir::Type> parameters;
  std::vector<ir::Type> results;
  /// The callees of each call that the function makes. A call with more than one is indirect.
  std::vector<std::vector<ir::FunctionId>> calls;
  /// If set, all the function's calls go in this block, which no lane gets to.
  std::optional<ir::BlockId> idle_block;
  std::optional<RecursiveCall> recursive_call;
  /// Whether the function's first parameter is the depth of recursion that is left.
  bool takes_depth = false;
  /// Whether the function's branches are all uniform, as is the choice of it in an indirect call.
  bool uniform = false;
  bool reads_ids = false;
};
using Roles = IndexVector<ir::FunctionId, Role>;

/// Gives a skeleton its parameters, instructions and conditions, and puts it in SSA form.
void write_body(ir::Function& function, ir::FunctionId id, const Roles& roles, const Swarm& swarm, InputPlan& plan,
                Choices& choices);

} // namespace ravel::fuzzers
