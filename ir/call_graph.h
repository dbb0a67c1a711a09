#pragma once

#include "ir/program.h"

namespace ravel::ir {

/// The facts about a program's functions that follow from which may call which.
struct CallGraph {
  explicit CallGraph(const Program& program);

  /// Every function, each after those it calls, except within a recursive group.
  std::vector<FunctionId> callees_first;
  /// Whether a chain of calls leads from the entry function to each function.
  IndexVector<FunctionId, bool> reachable;
  /// Whether each function can call itself, directly or not.
  IndexVector<FunctionId, bool> recursive;
  /// Whether each function, or one that it can call, has a yield.
  IndexVector<FunctionId, bool> may_yield;
};

} // namespace ravel::ir
