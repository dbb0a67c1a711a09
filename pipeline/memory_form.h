#pragma once

#include "pipeline/variables.h"

namespace ravel::pipeline {

/// A function's variables as pieces of memory, as in a front end's unoptimised output, for an emitter that may not put
/// a block on an edge. The emitter must:
///
/// - store a value that has a `home` where that is defined, apart from the parameters of blocks other than the first;
/// - load such a value wherever it is read, unless it is a constant;
/// - before a terminator, load all that it needs, and only then store each argument that has a `destination`;
/// - as a block starts, load each parameter that has an `inbox` from there, and store it if it has a home.
///
/// An edge's store is made even if a lane then takes another edge. Where that would overwrite a value that is still
/// needed, the parameter gets a second variable, its inbox, which nothing else reads.
class MemoryForm {
public:
  /// If `demoted`, no value has a home, and each parameter of a block other than the first has an inbox. This is the
  /// form that results when a pass takes the phis out of optimised code.
  MemoryForm(const ir::Function& function, bool demoted);

  const IndexVector<VariableId, ir::Type>& types() const { return variables_.types; }
  std::optional<VariableId> home(ir::ValueId value) const { return variables_.of[value]; }
  std::optional<VariableId> inbox(ir::ValueId parameter) const { return inboxes_[parameter]; }
  /// Where a value is loaded from when it is read.
  std::optional<VariableId> source(ir::ValueId value) const { return is_constant_[value] ? std::nullopt : home(value); }
  /// Where an edge stores its argument at this position, unless it is there already. Two edges of a terminator store
  /// different values in one variable only if they have one target.
  std::optional<VariableId> destination(const ir::Edge& edge, size_t position) const;
  /// The values that must be loaded for a terminator: its operands, and the arguments that have a destination.
  std::vector<ir::ValueId> reads(const ir::Terminator& terminator) const;

private:
  void add_inboxes(const ir::Terminator& terminator, const IndexVector<ir::BlockId, std::vector<VariableId>>& live);

  const ir::Function& function_;
  Variables variables_;
  IndexVector<ir::ValueId, std::optional<VariableId>> inboxes_;
  IndexVector<ir::ValueId, bool> is_constant_;
};

} // namespace ravel::pipeline
