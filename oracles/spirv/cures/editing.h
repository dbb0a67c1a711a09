#pragma once

#include "oracles/oracle.h"
#include "pipeline/spirv/validator/module.h"

namespace ravel::cures {

/// Adds an instruction's words to those of a module.
void append_instruction(std::vector<uint32_t>& words, const spirv::Instruction& instruction);

/// The opcode and operands that take an instruction's place. Its type and its result stay.
struct Replacement {
  spv::Op opcode;
  std::vector<uint32_t> operands;
};

/// An edit that offers each instruction within a function for replacement.
oracles::Edit replace_instructions(std::optional<Replacement> (*replace)(const spirv::Instruction&));
/// The same, for a choice that depends on the instruction's function and block.
oracles::Edit replace_in_context(
    std::function<std::optional<Replacement>(const spirv::Function&, const spirv::Block&, const spirv::Instruction&)>
        replace);

/// Disguises a load as an atomic load, for a pass that reads neither its scope nor its ordering. The pointer stands in
/// for both.
std::optional<Replacement> as_atomic_load(const spirv::Instruction& load);
/// Undoes `as_atomic_load`.
std::optional<Replacement> as_plain_load(const spirv::Instruction& load);

} // namespace ravel::cures
