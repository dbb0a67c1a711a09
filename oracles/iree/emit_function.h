#pragma once

#include "oracles/iree/emit.h"

namespace ravel::iree {

// What `@lane_word` reads: the lane's three ids, its group's three, then its row.
constexpr uint32_t first_group_id_word = 3;
constexpr uint32_t first_input_word = 6;

/// One case within a module.
struct CaseContext {
  const ir::Case& subject;
  EmitOptions options;
  /// The prefix of each of the case's symbols.
  std::string name;
  IndexVector<ir::FunctionId, bool> may_yield;
  IndexVector<ir::FunctionId, bool> may_inline;

  std::string symbol(ir::FunctionId id) const { return "@" + name + "_f" + std::to_string(index(id)); }
  /// Whether a function is called with `vm.call.yieldable`.
  bool yieldable(ir::FunctionId id) const { return options.yieldable_calls && may_yield[id]; }
};

/// Writes a `vm.call.yieldable` in MLIR's generic form, since IREE 3.14 cannot parse the op's own form when there are
/// no arguments.
std::string yieldable_call(std::string_view callee, std::string_view arguments, std::string_view argument_types,
                           std::string_view resume, std::string_view result_types);

/// One `vm.func`. An `i1` is an `i32` that is 0 or 1, and a `ref` is a `!vm.buffer` of one word.
std::string emit_function(const CaseContext& context, ir::FunctionId id);

} // namespace ravel::iree
