#pragma once

#include "support/result.h"

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <vector>

namespace ravel::spirv {

using Id = uint32_t;

/// SPIR-V's universal limit on the id bound.
constexpr uint32_t max_id_bound = 4'194'303;

/// The version word of a module's header.
constexpr uint32_t version_word(uint32_t major, uint32_t minor) { return (major << 16) | (minor << 8); }

struct Instruction {
  spv::Op opcode = spv::Op::OpNop;
  /// The ids of the result's type and of the result. Each is 0 if the instruction has none, or if the opcode is newer
  /// than the SPIR-V headers that Ravel was built with.
  Id type = 0;
  Id result = 0;
  /// The words after the opcode, the type and the result.
  std::span<const uint32_t> operands;
};

struct Block {
  Id label = 0;
  /// The instructions after the label. The last one, and no other, is a terminator.
  std::span<const Instruction> instructions;

  const Instruction& terminator() const { return instructions.back(); }
};

struct Function {
  /// The `OpFunction`.
  const Instruction* definition = nullptr;
  std::vector<const Instruction*> parameters;
  /// The blocks, in the module's order. A function that is only declared has none.
  std::vector<Block> blocks;
};

/// A SPIR-V binary, cut into functions, blocks and instructions. Results are unique and below the bound, and the
/// instructions that the validator reads have enough operands. Nothing else is promised of operands.
class Module {
public:
  /// Takes either byte order. The error names the word at which a truncated or corrupt module goes wrong.
  static Result<Module> read(std::vector<uint32_t> words);
  static Result<Module> read(std::string_view bytes);

  // A module can be moved and not copied, since its spans point into its own vectors.
  Module(Module&&) = default;
  Module& operator=(Module&&) = default;

  uint32_t version() const { return words_[1]; }
  uint32_t bound() const { return words_[3]; }
  /// The module's words, in the host's byte order.
  std::span<const uint32_t> words() const { return words_; }
  /// Everything before the first function.
  std::span<const Instruction> globals() const { return std::span(instructions_).first(global_count_); }
  std::span<const Function> functions() const { return functions_; }
  /// The instruction whose result is `id`, or null. Any number may be asked for.
  const Instruction* definition(Id id) const { return id < definitions_.size() ? definitions_[id] : nullptr; }
  /// The number of words in each case value of an `OpSwitch`: 2 for a 64-bit selector, else 1.
  uint32_t case_value_words(const Instruction& switch_instruction) const;

private:
  Module() = default;
  Result<> cut_instructions();
  Result<> cut_functions();
  Result<> check_complete() const;

  std::vector<uint32_t> words_;
  std::vector<Instruction> instructions_;
  size_t global_count_ = 0;
  std::vector<Function> functions_;
  std::vector<const Instruction*> definitions_;
};

/// The literal string that starts at the first of `words`.
std::string literal_string(std::span<const uint32_t> words);

} // namespace ravel::spirv
