// The tables of AMDGPU's wave operations, and what their rows share.
#pragma once

#include "oracles/llvm/evaluator/meeting.h"

namespace ravel::llvm_ir {

struct WaveOp {
  /// The part of the intrinsic's name after `llvm.amdgcn.`. Rows go by name, since older releases lack some of them.
  std::string_view name;
  /// Computes each lane's result. It returns false if the evaluator cannot run the operation with these constants.
  bool (*compute)(const Meeting&) = nullptr;
  Wait wait = Wait::Operation;
};

/// The operations that make one value from all the lanes' values.
std::span<const WaveOp> wave_summaries();
/// The operations that move values between lanes.
std::span<const WaveOp> wave_moves();

/// Gives a lane a result that the IR does not settle.
void leave_open(const Meeting& meeting, uint32_t lane);
/// Whether an operand of `cells` cells has the same bits in all lanes.
bool is_uniform(const Meeting& meeting, size_t position, uint32_t cells = 1);
/// Makes a lane's result open if an operand that chose its source is not defined.
void depend_on(const Meeting& meeting, uint32_t lane, Taint taint);
/// The worst taint that an operand has in any lane.
Taint worst_taint(const Meeting& meeting, size_t position);

} // namespace ravel::llvm_ir
