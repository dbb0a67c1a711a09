#pragma once

#include "ir/program.h"
#include "pipeline/spirv/validator/module.h"
#include "pipeline/spirv/validator/rules.h"

#include <optional>

namespace ravel::spirv {

// The control-flow rules of SPIR-V 1.6 and of SPV_KHR_maximal_reconvergence. docs/spirv-validator.md lists them.
// Each function gives the first breach that it finds, or nothing if all is valid.

/// The execution mode of SPV_KHR_maximal_reconvergence, which is newer than some of the headers that Ravel builds with.
constexpr uint32_t maximally_reconverges = 6023;

/// Checks the control flow of a module, and also its `OpPhi`s. It does not check the rules of types, capabilities and
/// decorations.
std::optional<Breach> validate(const Module& module);

/// Checks the declarations of verified code, as if it were a module with the same blocks in the same order. Blocks are
/// named as in `^b3`. A yield counts as a branch.
std::optional<Breach> validate(const ir::Function& function, const Dialect& dialect = {});
std::optional<Breach> validate(const ir::Program& program, const Dialect& dialect = {});

/// Reads a binary module and validates it. The error is the reader's, or the breach as `to_string` gives it.
Result<> read_and_validate(std::string_view bytes);

/// An order that SPIR-V allows for all the blocks of a function whose declarations are otherwise valid, for
/// `ir::reorder_blocks`. Each construct's blocks come before its continue target and its merge.
std::vector<ir::BlockId> structured_order(const ir::Function& function);

} // namespace ravel::spirv
