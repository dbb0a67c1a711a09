#pragma once

#include "ir/program.h"

namespace ravel::ir {

/// What follows from who may call whom.
struct CallGraph {
  explicit CallGraph(const Program& program);

  /// Every function, each after those it calls, except within a recursive group.
  std::vector<FunctionId> callees_first;
  /// Whether the entry function can get to it.
  IndexVector<FunctionId, bool> reachable;
  /// Whether it can call itself, directly or not.
  IndexVector<FunctionId, bool> recursive;
  /// Whether it, or something that it can call, has a yield.
  IndexVector<FunctionId, bool> may_yield;
};

} // namespace ravel::ir
