#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace llvm {
class MCInst;
class TargetMachine;
} // namespace llvm

namespace ravel::amdgpu {

/// The linked LLVM's assembler, for one instruction at a time. Setting it up costs more than assembling a hundred
/// instructions, so it is kept for reuse.
class Assembler {
public:
  /// The machine must outlive the assembler.
  explicit Assembler(const llvm::TargetMachine& machine);
  ~Assembler();

  /// The bytes of an instruction. They are absent if LLVM refuses the text.
  std::optional<std::string> encode(std::string_view text);
  /// Encodes a decoded instruction, with none of the checks that the assembler makes of text.
  std::string encode(const llvm::MCInst& instruction);

private:
  struct Parts;
  void prepare();

  const llvm::TargetMachine& machine_;
  std::unique_ptr<Parts> parts_;
};

} // namespace ravel::amdgpu
