// The lists of every attribute, kind of metadata and operand bundle that the evaluator has been told about. What is on
// none of them may be a promise that a pass relies on, so a run that meets it is `undecided`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace llvm {
class Function;
class GlobalVariable;
class Instruction;
class Module;
} // namespace llvm

namespace ravel::llvm_ir {

// Each of these names the first thing that the evaluator cannot answer for, as in `!invariant.group`. More is allowed
// in a pass's output than in an `original`: what a pass claims excuses no difference, so its claims need no check.

/// Audits a function's definition.
std::optional<std::string> audit(const llvm::Function& function, bool original);
/// Audits an instruction. For a call, this covers the callee too if it is only declared.
std::optional<std::string> audit(const llvm::Instruction& instruction, bool original);
std::optional<std::string> audit(const llvm::GlobalVariable& variable, bool original);

/// Whether the linked LLVM dropped lifetime markers as it read this text. From release 22 on it drops those that
/// earlier releases allow on pointers other than an `alloca`.
bool lost_lifetime_markers(std::string_view text, const llvm::Module& module);

} // namespace ravel::llvm_ir
