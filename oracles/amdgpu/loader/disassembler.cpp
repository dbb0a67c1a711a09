#include "oracles/amdgpu/loader/disassembler.h"

#include "oracles/amdgpu/loader/assembler.h"
#include "oracles/amdgpu/loader/crashing_encodings.h"
#include "oracles/llvm/toolchain/machine_code_api.h"
#include "oracles/llvm/toolchain/target_machine.h"
#include "support/text.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/Support/Endian.h>

#include <algorithm>

namespace ravel::amdgpu {
namespace {

namespace mc = llvm_ir::mc;

/// LLVM 22 crashes on an operand that asks for a literal beyond the bytes given, or beyond the chip's longest
/// instruction. So it is given more of both than any instruction needs, and one that outgrows the real limits is
/// refused afterwards.
constexpr size_t padded_bytes = 24;
struct LongInstructions final : mc::PlainSyntax {
  explicit LongInstructions(const llvm::TargetMachine& machine) : PlainSyntax(machine) { MaxInstLength = padded_bytes; }
};

/// From gfx11 on, the hardware can name each half of a register. Releases differ in whether they use that by default,
/// and one that does not prints `v0.h` as `v0`. So the decoder always turns that feature on.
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
  // LLVM's assembler keeps these waits' default from the first chip that it meets, and gfx1010 lacks `hold_cnt`.
  if (text.contains(" depctr_") && theirs.size() == sizeof(uint32_t) && ours.size() == sizeof(uint32_t)) {
    constexpr uint32_t hold_cnt = 0x80;
    return (llvm::support::endian::read32le(theirs.data()) ^ llvm::support::endian::read32le(ours.data())) == hold_cnt;
  }
  // ACO leaves a constant in the field of a vector address that is off.
  const size_t address = chip.generation >= 12 ? 8 : 4;
  if ((text.starts_with("scratch_") || text.starts_with("buffer_")) && text.contains(" off,") &&
      theirs.size() == ours.size() && ours.size() > address)
    return theirs.substr(0, address) == ours.substr(0, address) &&
           theirs.substr(address + 1) == ours.substr(address + 1);
  // In these instructions, LLVM's assembler makes a literal of the inline float that its disassembler has printed.
  if (((text.starts_with("s_cmp_") && text.contains("_f16 ")) || text.starts_with("v_pk_fmac_f16 ")) &&
      theirs.size() == sizeof(uint32_t) && ours.size() > theirs.size())
    return std::ranges::equal(theirs, ours.substr(0, theirs.size()), [](uint8_t their_byte, uint8_t our_byte) {
      constexpr uint8_t first_float = 240;
      constexpr uint8_t last_float = 248;
      return their_byte == our_byte || (our_byte == 0xff && their_byte >= first_float && their_byte <= last_float);
    });
  constexpr size_t vop3_bytes = 8;
  // ACO clears `op_sel_hi` for a third source that a packed instruction does not have, and LLVM sets it.
  constexpr char third_high = 0x40;
  if (text.starts_with("v_pk_") && theirs.size() >= vop3_bytes && ours.size() >= vop3_bytes &&
      (ours[1] & ~theirs[1] & third_high) != 0 && parse_statement(text).operands.size() == 3) {
    std::string filled(theirs);
    filled[1] |= third_high;
    return encode_alike(filled, ours, text, chip);
  }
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

  /// LLVM prints only the low half of a literal for a source of 16 bits, though `op_sel` or a mixed instruction may
  /// read the rest. Such an instruction is printed with a stand-in, which the whole literal then replaces.
  std::optional<Disassembled> print(std::string_view bytes) {
    auto printed = print_as_is(bytes);
    if (!printed)
      return print_extending_choice(bytes);
    if (printed->faithful || printed->size < 2 * sizeof(uint32_t) || !printed->text.starts_with("v_"))
      return printed;
    constexpr uint32_t stand_in = 0x5a5b;
    std::string changed(bytes.substr(0, printed->size));
    char* last_word = &changed[changed.size() - sizeof stand_in];
    const std::string literal = fmt::format("{:#x}", llvm::support::endian::read32le(last_word));
    llvm::support::endian::write32le(last_word, stand_in);
    auto other = print_as_is(changed);
    const std::string mark = fmt::format("{:#x}", stand_in);
    if (!other || !other->faithful || other->size != printed->size || !other->text.contains(mark))
      return printed;
    for (size_t at = 0; (at = other->text.find(mark, at)) != std::string::npos; at += literal.size())
      other->text.replace(at, mark.size(), literal);
    return other;
  }

private:
  /// ACO sign-extends the sources of `v_cndmask_b32_sdwa`, to which LLVM allows only a float's modifiers. So the
  /// instruction is printed without those bits, and its sources are then marked.
  std::optional<Disassembled> print_extending_choice(std::string_view bytes) {
    if (bytes.size() < 2 * sizeof(uint32_t))
      return std::nullopt;
    // The last two bytes each describe one source.
    constexpr size_t first_source = 6;
    constexpr char extends = 0x08;
    std::string plain(bytes.substr(0, 2 * sizeof(uint32_t)));
    plain[first_source] &= ~extends;
    plain[first_source + 1] &= ~extends;
    auto printed = print_as_is(plain);
    if (!printed || !printed->faithful || !printed->text.starts_with("v_cndmask_b32_sdwa "))
      return std::nullopt;
    std::vector<std::string> operands = split(printed->text, ',');
    for (size_t n = 0; n < 2; ++n)
      if ((bytes[first_source + n] & extends) != 0)
        operands[n + 1] = fmt::format("sext({})", operands[n + 1]);
    printed->text = join(operands, ", ");
    return printed;
  }

  std::optional<Disassembled> print_as_is(std::string_view bytes) {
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
    // LLVM's names for a swizzle's offset, which is its first two bytes, do not tell all offsets apart.
    if (const size_t offset = text.find("offset:swizzle("); offset != std::string::npos)
      text.replace(offset, text.rfind(')') + 1 - offset,
                   fmt::format("offset:{:#x}", llvm::support::endian::read16le(bytes.data())));
    // From LLVM 23 on, the two halves of a gfx12 dual instruction may read one register, and earlier assemblers refuse
    // that. A dual instruction has no modifier that its text could lose.
    auto again =
        chip_.generation >= 12 && text.contains("::") ? assembler_.encode(instruction) : assembler_.encode(text);
    // LLVM prints an `op_sel` here that its assembler refuses. It can go, since the names of the registers' halves say
    // the same.
    if (!again && text.starts_with("v_fmac_f16_e64") && text.contains(" op_sel:[")) {
      const size_t start = text.find(" op_sel:[");
      text.erase(start, text.find(']', start) + 1 - start);
      again = assembler_.encode(text);
    }
    const bool faithful = again && encode_alike(bytes.substr(0, size), *again, text, chip_);
    return Disassembled{std::move(text), static_cast<uint32_t>(size), faithful};
  }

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
