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

/// The linked LLVM's assembler, for one instruction at a time. Setting it up costs more than a hundred instructions do,
/// so it is kept.
class Assembler {
public:
  /// The machine must outlive it.
  explicit Assembler(const llvm::TargetMachine& machine);
  ~Assembler();

  /// Nothing if LLVM refuses the text.
  std::optional<std::string> encode(std::string_view text);
  /// With none of the checks that text gets.
  std::string encode(const llvm::MCInst& instruction);

private:
  struct Parts;
  void prepare();

  const llvm::TargetMachine& machine_;
  std::unique_ptr<Parts> parts_;
};

} // namespace ravel::amdgpu
