#pragma once

#include "ir/case.h"
#include "support/result.h"

// The part of `verify` that is about lanes that interact. Whether they meet and race as they may is the interpreter's
// question.

namespace ravel::ir {

/// Checks the lines `wave_size` and `shared`.
Result<> verify_interaction_lines(const Case& subject);
/// Checks an instruction whose types fit its op.
Result<> verify_interaction(const Case& subject, const Function& function, const Instruction& instruction);
/// Checks a function of a program whose lanes meet.
Result<> verify_meeting_function(const Program& program, const Function& function);

} // namespace ravel::ir
