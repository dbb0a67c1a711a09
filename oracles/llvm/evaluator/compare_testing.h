#pragma once

#include "oracles/llvm/evaluator/compare.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/oracle_testing.h"

namespace ravel::llvm_ir {

/// Compares a module with itself after one piece of its text is replaced.
inline oracles::Outcome after_edit(std::string_view text, std::string_view from, std::string_view to,
                                   const Comparison& comparison = {}) {
  std::string edited(text);
  edited.replace(edited.find(from), from.size(), to);
  return compare_functions(*module_artifact(std::string(text)), *module_artifact(edited), comparison);
}

/// Whether the inputs agreed, even if the original gives only values that the IR leaves open.
inline bool agrees(const oracles::Outcome& outcome) {
  return outcome.passed() || outcome.message.starts_with("no usable input reaches an effect");
}

inline oracles::Outcome unchanged(std::string_view text, const Comparison& comparison = {}) {
  return after_edit(text, "", "", comparison);
}

} // namespace ravel::llvm_ir
