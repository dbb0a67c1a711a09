#include "oracles/amdgpu/loader/disassembler.h"

#include "oracles/amdgpu/loader/assembler.h"
#include "oracles/amdgpu/loader/crashing_encodings.h"
#include "oracles/llvm/toolchain/machine_code_api.h"
#include "oracles/llvm/toolchain/target_machine.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/Support/Endian.h>

namespace ravel::amdgpu {
namespace {

namespace mc = llvm_ir::mc;

/// LLVM 22 crashes on an operand that asks for a literal beyond the bytes given, or beyond the chip's longest
/// instruction. So it is given more of both than any needs, and what outgrows the real limits is refused afterwards.
constexpr size_t padded_bytes = 24;
struct LongInstructions final : mc::PlainSyntax {
  explicit LongInstructions(const llvm::TargetMachine& machine) : PlainSyntax(machine) { MaxInstLength = padded_bytes; }
};

/// From gfx11 on, the hardware can name each half of a register. Releases differ in whether they use that by default,
/// and one that does not prints `v0.h` as `v0`. So the decoder always has it.
std::string decoding_features(Target target) {
  return fmt::format("+wavefrontsize{}{}", target.lanes, target.chip->generation >= 11 ? ",+real-true16" : "");
}

/// Whether two encodings differ only in fields that the hardware ignores, and that releases fill in differently. `ours`
/// is the linked assembler's.
bool encode_alike(std::string_view theirs, std::string_view ours, std::string_view text, const Chip& chip) {
  if (theirs == ours)
    return true;
  // ACO fills in the bits of a wait that no counter has on this chip.
  if (text.starts_with("s_waitcnt ") && theirs.size() == sizeof(uint32_t) && ours.size() == sizeof(uint32_t)) {
    const uint32_t unused = chip.generation == 9 ? 0x3080 : chip.generation == 10 ? 0x80 : 0x8;
    return ((llvm::support::endian::read32le(theirs.data()) ^ llvm::support::endian::read32le(ours.data())) &
            ~unused) == 0;
  }
  // ACO leaves a constant in the field of a vector address that is off.
  const size_t address = chip.generation >= 12 ? 8 : 4;
  if ((text.starts_with("scratch_") || text.starts_with("buffer_")) && text.contains(" off,") &&
      theirs.size() == ours.size() && ours.size() > address)
    return theirs.substr(0, address) == ours.substr(0, address) &&
           theirs.substr(address + 1) == ours.substr(address + 1);
  constexpr size_t vop3_bytes = 8;
  if (chip.generation < 10 || theirs.size() != ours.size() || ours.size() < vop3_bytes ||
      theirs.substr(vop3_bytes) != ours.substr(vop3_bytes))
    return false;
  const uint64_t own = llvm::support::endian::read64le(ours.data());
  uint64_t differing = own ^ llvm::support::endian::read64le(theirs.data());
  // These bits mark the encodings VOP3 and VOP3P.
  if (const uint64_t kind = (own >> 26) & 0x3f; kind != 0b110101 && kind != 0b110011)
    return false;
  // An unused source is s0 up to LLVM 22. From 23 on it is the constant 0.
  constexpr uint64_t source_mask = 0x1ff;
  constexpr uint64_t constant_zero = 0x80;
  for (const uint32_t first_bit : {32, 41, 50})
    if (((own >> first_bit) & (source_mask & ~constant_zero)) == 0)
      differing &= ~(constant_zero << first_bit);
  // A `v_cmpx` writes only EXEC, whatever its destination says.
  if (text.starts_with("v_cmpx_"))
    differing &= ~uint64_t{0xff};
  return differing == 0;
}

class Printer {
public:
  explicit Printer(Target target)
      : chip_(*target.chip),
        machine_(llvm_ir::make_target_machine(
                     {std::string(amdgpu_triple), std::string(target.chip->name), decoding_features(target)})
                     .value()),
        lengths_(*machine_), context_(mc::make_context(*machine_, lengths_, nullptr)),
        disassembler_(machine_->getTarget().createMCDisassembler(mc::subtarget(*machine_), context_)),
        printer_(machine_->getTarget().createMCInstPrinter(machine_->getTargetTriple(), 0, mc::syntax(*machine_),
                                                           *machine_->getMCInstrInfo(), mc::registers(*machine_))),
        assembler_(*machine_) {}

  std::optional<Disassembled> print(std::string_view bytes) {
    std::string padded(bytes.substr(0, padded_bytes));
    padded.resize(padded_bytes);
    if (crashes_disassembler(padded, chip_))
      return bytes.size() < sizeof(uint64_t)
                 ? std::nullopt
                 : std::optional(Disassembled{"an encoding that LLVM cannot print", sizeof(uint64_t), false});
    llvm::MCInst instruction;
    uint64_t size = 0;
    // A soft failure is an odd value in a field that the hardware ignores. LLVM 15 leaves one in gfx10's `v_cmpx`.
    if (disassembler_->getInstruction(instruction, size, llvm::arrayRefFromStringRef(padded), 0, llvm::nulls()) ==
        llvm::MCDisassembler::Fail)
      return std::nullopt;
    if (size > std::min<uint64_t>(bytes.size(), mc::syntax(*machine_).getMaxInstLength(&mc::subtarget(*machine_))))
      return std::nullopt;
    std::string text;
    llvm::raw_string_ostream out(text);
    printer_->printInst(&instruction, 0, "", mc::subtarget(*machine_), out);
    text = trim(text);
    // From LLVM 23 on, the two halves of a gfx12 dual instruction may read one register, and earlier assemblers refuse
    // that. A dual instruction has no modifier that its text could lose.
    const auto again =
        chip_.generation >= 12 && text.contains("::") ? assembler_.encode(instruction) : assembler_.encode(text);
    const bool faithful = again && encode_alike(bytes.substr(0, size), *again, text, chip_);
    return Disassembled{std::move(text), static_cast<uint32_t>(size), faithful};
  }

private:
  const Chip& chip_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  LongInstructions lengths_;
  llvm::MCContext context_;
  std::unique_ptr<llvm::MCDisassembler> disassembler_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
  Assembler assembler_;
};

} // namespace

Disassembler make_disassembler(Target target) {
  // A newer LLVM may have made the code. The linked one ends the process if it is asked to decode a chip that it lacks.
  if (!mc::subtarget(*llvm_ir::make_target_machine({std::string(amdgpu_triple)}).value())
           .isCPUStringValid(target.chip->name))
    return [](std::string_view) {
      return Disassembled{"code for a chip that the linked LLVM lacks", sizeof(uint32_t), false};
    };
  return [printer = std::make_shared<Printer>(target)](std::string_view bytes) { return printer->print(bytes); };
}

} // namespace ravel::amdgpu
