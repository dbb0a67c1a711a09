#pragma once

#include "pipeline/source/dialect.h"
#include "pipeline/source/statement.h"

namespace ravel::source {

/// What a function may use besides its own variables. All but the first are memories.
enum class Need : uint8_t { Id, Inputs, Outputs, Table, Tile };
using Needs = EnumSet<Need>;

/// How the code of one function reaches the launch, the buffers and the case's memories. GLSL has them as globals. In
/// OpenCL C the kernel has them, and passes on those that its helpers need.
class Surroundings {
public:
  Surroundings(const ir::Case& subject, const EmitOptions& options, Dialect& dialect)
      : subject_(subject), options_(options), dialect_(dialect) {}

  Needs needs() const { return needs_; }

  /// The expression for an op that reads the launch or a memory, or that is an atomic.
  Expression value(const ir::Instruction& instruction, std::span<const Expression> operands);
  /// The statement for a store or a barrier.
  Statement effect(const ir::Instruction& instruction, std::span<const Expression> operands);
  /// Adds a value to the trace. The expression of a 64-bit value appears twice, once for each half.
  Statements record(ir::Tag tag, ir::Type type, const Expression& value);

  /// What a call passes before the callee's own arguments.
  std::vector<Expression> pass_on(Needs of_callee);
  /// The parameters by which this function receives what `pass_on` passes.
  std::vector<std::string> parameters() const;
  /// The lines with which the function's body starts.
  std::string prologue(bool is_entry) const;
  /// These two are asked of the entry function: the text that stands before all functions, and its own first line.
  std::string globals() const;
  std::string entry_head() const;

private:
  Expression use(Need need);
  Expression lane_id(uint32_t dimension) const;
  Expression group_id(uint32_t dimension) const;
  Expression lane_number() const;
  /// `start`, with `stride` added for each group before the lane's own.
  Expression after_groups(std::optional<Expression> start, uint32_t stride) const;
  Expression shared_word(const Expression& position);
  Expression atomic(const ir::Instruction& instruction, std::span<const Expression> operands);

  const ir::Case& subject_;
  const EmitOptions& options_;
  Dialect& dialect_;
  Needs needs_;
};

} // namespace ravel::source
