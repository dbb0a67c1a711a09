#include "oracles/amdgpu/loader/disassembler.h"

#include "oracles/llvm/toolchain/target_machine.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

namespace ravel::amdgpu {
namespace {

/// LLVM 22 crashes on an operand that asks for a literal beyond the bytes given, or beyond the chip's longest
/// instruction. So it is given more of both than any needs, and what outgrows the real limits is refused afterwards.
constexpr size_t padded_bytes = 24;
struct LongInstructions final : llvm::MCAsmInfo {
  LongInstructions() { MaxInstLength = padded_bytes; }
};

class Printer {
public:
  explicit Printer(Target target)
      : machine_(llvm_ir::make_target_machine({std::string(amdgpu_triple), std::string(target.chip->name),
                                               fmt::format("+wavefrontsize{}", target.lanes)})
                     .value()),
        context_(machine_->getTargetTriple(), &lengths_, machine_->getMCRegisterInfo(), machine_->getMCSubtargetInfo()),
        disassembler_(machine_->getTarget().createMCDisassembler(*machine_->getMCSubtargetInfo(), context_)),
        printer_(machine_->getTarget().createMCInstPrinter(machine_->getTargetTriple(), 0, *machine_->getMCAsmInfo(),
                                                           *machine_->getMCInstrInfo(),
                                                           *machine_->getMCRegisterInfo())) {}

  std::optional<Disassembled> print(std::string_view bytes) const {
    std::string padded(bytes.substr(0, padded_bytes));
    padded.resize(padded_bytes);
    llvm::MCInst instruction;
    uint64_t size = 0;
    // A soft failure is an odd value in a field that the hardware ignores. LLVM 15 leaves one in gfx10's `v_cmpx`.
    if (disassembler_->getInstruction(instruction, size, llvm::arrayRefFromStringRef(padded), 0, llvm::nulls()) ==
        llvm::MCDisassembler::Fail)
      return std::nullopt;
    if (size >
        std::min<uint64_t>(bytes.size(), machine_->getMCAsmInfo()->getMaxInstLength(machine_->getMCSubtargetInfo())))
      return std::nullopt;
    std::string text;
    llvm::raw_string_ostream out(text);
    printer_->printInst(&instruction, 0, "", *machine_->getMCSubtargetInfo(), out);
    return Disassembled{std::string(trim(text)), static_cast<uint32_t>(size)};
  }

private:
  LongInstructions lengths_;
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
