#pragma once

#include "fuzzers/generators/generate.h"
#include "pipeline/vm/layout.h"

namespace ravel::fuzzers {

/// What is drawn once for a whole module, so that modules differ more than their instructions do.
struct BytecodeStyle {
  /// The number of registers in each bank that instructions draw from. They are few, so that they are reused.
  vm::PerBank<uint32_t> bank_sizes;
  /// Register n is renamed to n times this.
  uint32_t stride = 1;
  uint32_t functions = 1;
  /// The number of segments, summed over all functions. A segment is a stretch of code that jumps lead to.
  uint32_t segments = 1;
  uint32_t most_instructions = 4;
  /// A weight for each row of the opcode table.
  std::vector<uint32_t> weights;
  uint32_t move_percent = 50;
  uint32_t backward_percent = 25;
  /// The percentage of conditional backward jumps that have no countdown, so that only the data can stop them.
  uint32_t unguarded_percent = 0;
  bool recursion = false;
  /// Whether values may differ within a group.
  bool divergent = true;

  uint32_t weight(vm::Opcode opcode) const { return weights[std::to_underlying(opcode)]; }
  /// All the registers of the banks.
  std::vector<vm::Register> registers() const;
};

BytecodeStyle draw_style(Choices& choices, const GeneratorOptions& options, bool must_yield);

/// A value of an integer type, often a small one or a corner.
uint64_t draw_bits(ir::Type type, Choices& choices);

} // namespace ravel::fuzzers
