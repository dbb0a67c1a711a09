#include "oracles/amdgpu/loader/disassembler.h"

#include "oracles/llvm/toolchain/target_machine.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/Endian.h>
#include <llvm/Target/TargetMachine.h>

namespace ravel::amdgpu {
namespace {

/// Before gfx10 that is no instruction, and LLVM 22's printer crashes on it.
bool is_vop3_with_literal(std::string_view bytes) {
  constexpr uint32_t vop3 = 0b110100;
  constexpr uint32_t literal = 255;
  if (bytes.size() < 8)
    return false;
  const uint64_t word = llvm::support::endian::read64le(bytes.data());
  return (word >> 26 & 0x3f) == vop3 &&
         std::ranges::any_of(std::array{32, 41, 50}, [&](int source) { return (word >> source & 0x1ff) == literal; });
}

class Printer {
public:
  explicit Printer(Target target)
      : has_vop3_literals_(target.chip->has_wave32()),
        machine_(llvm_ir::make_target_machine({std::string(amdgpu_triple), std::string(target.chip->name),
                                               fmt::format("+wavefrontsize{}", target.lanes)})
                     .value()),
        context_(machine_->getTargetTriple(), machine_->getMCAsmInfo(), machine_->getMCRegisterInfo(),
                 machine_->getMCSubtargetInfo()),
        disassembler_(machine_->getTarget().createMCDisassembler(*machine_->getMCSubtargetInfo(), context_)),
        printer_(machine_->getTarget().createMCInstPrinter(machine_->getTargetTriple(), 0, *machine_->getMCAsmInfo(),
                                                           *machine_->getMCInstrInfo(),
                                                           *machine_->getMCRegisterInfo())) {}

  std::optional<Disassembled> print(std::string_view bytes) const {
    if (!has_vop3_literals_ && is_vop3_with_literal(bytes))
      return std::nullopt;
    llvm::MCInst instruction;
    uint64_t size = 0;
    // A soft failure is an odd value in a field that the hardware ignores. LLVM 15 leaves one in gfx10's `v_cmpx`.
    if (disassembler_->getInstruction(instruction, size, llvm::arrayRefFromStringRef(bytes), 0, llvm::nulls()) ==
        llvm::MCDisassembler::Fail)
      return std::nullopt;
    std::string text;
    llvm::raw_string_ostream out(text);
    printer_->printInst(&instruction, 0, "", *machine_->getMCSubtargetInfo(), out);
    return Disassembled{std::string(trim(text)), static_cast<uint32_t>(size)};
  }

private:
  bool has_vop3_literals_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::MCContext context_;
  std::unique_ptr<llvm::MCDisassembler> disassembler_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
};

} // namespace

std::string wave_features(Target target) {
  return target.chip->has_wave32() && target.lanes == 64 ? "+wavefrontsize64" : "";
}

Disassembler make_disassembler(Target target) {
  return [printer = std::make_shared<Printer>(target)](std::string_view bytes) { return printer->print(bytes); };
}

} // namespace ravel::amdgpu
