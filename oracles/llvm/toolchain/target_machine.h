#pragma once

#include "oracles/llvm/toolchain/toolchain.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace ravel::llvm_ir {

/// Registers every target of the linked library, with its printer, parser and disassembler. It is cheap to call again.
void initialize_targets();

/// The linked library's machine for a target, at a code generation level from 0 to 3. Each call makes a new one.
Result<std::unique_ptr<llvm::TargetMachine>> make_target_machine(const Target& target, uint32_t level = 2);

} // namespace ravel::llvm_ir
