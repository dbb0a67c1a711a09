#include "oracles/amdgpu/loader/assembler.h"

#include "oracles/llvm/toolchain/machine_code_api.h"

#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/AsmLexer.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

#include <array>

namespace ravel::amdgpu {
namespace {

namespace mc = llvm_ir::mc;

/// The context frees nothing until it is destroyed, so the parts are made anew after this many instructions.
constexpr uint32_t instructions_per_context = 20'000;

/// Keeps the bytes of the instructions that it is given, and ignores all else.
class Collector final : public llvm::MCStreamer {
public:
  Collector(llvm::MCContext& context, const llvm::TargetMachine& machine)
      : MCStreamer(context), emitter_(machine.getTarget().createMCCodeEmitter(*machine.getMCInstrInfo(), context)) {}

  void emitInstruction(const llvm::MCInst& instruction, const llvm::MCSubtargetInfo& chip) override {
    llvm::SmallVector<llvm::MCFixup> fixups;
    emitter_->encodeInstruction(instruction, bytes, fixups, chip);
  }
  bool emitSymbolAttribute(llvm::MCSymbol*, llvm::MCSymbolAttr) override { return true; }
  void emitCommonSymbol(llvm::MCSymbol*, uint64_t, llvm::Align) override {}
  void emitZerofill(llvm::MCSection*, llvm::MCSymbol*, uint64_t, llvm::Align, llvm::SMLoc) override {}

  llvm::SmallVector<char> bytes;

private:
  std::unique_ptr<llvm::MCCodeEmitter> emitter_;
};

} // namespace

struct Assembler::Parts {
  explicit Parts(const llvm::TargetMachine& machine)
      : context(mc::make_context(machine, mc::syntax(machine), &sources)), collector(context, machine) {
    const llvm::Target& target = machine.getTarget();
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer({line.data(), line.size() - 1}), {});
    sources.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
    context.setDiagnosticHandler([](const auto&...) {});
    sections.reset(target.createMCObjectFileInfo(context, /*PIC=*/true));
    context.setObjectFileInfo(sections.get());
    target.createNullTargetStreamer(collector);
    collector.switchSection(sections->getTextSection());
    parser.reset(llvm::createMCAsmParser(sources, context, collector, mc::syntax(machine)));
    target_parser.reset(mc::new_target_parser(machine, *parser));
    parser->setTargetParser(*target_parser);
  }

  /// The parser's one source file, which is written over for each instruction.
  std::array<char, 512> line{};
  llvm::SourceMgr sources;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCObjectFileInfo> sections;
  Collector collector;
  std::unique_ptr<llvm::MCAsmParser> parser;
  std::unique_ptr<llvm::MCTargetAsmParser> target_parser;
  uint32_t uses = 0;
};

Assembler::Assembler(const llvm::TargetMachine& machine) : machine_(machine) {}
Assembler::~Assembler() = default;

void Assembler::prepare() {
  if (!parts_ || ++parts_->uses > instructions_per_context)
    parts_ = std::make_unique<Parts>(machine_);
  parts_->collector.bytes.clear();
}

std::string Assembler::encode(const llvm::MCInst& instruction) {
  prepare();
  parts_->collector.emitInstruction(instruction, mc::subtarget(machine_));
  return {parts_->collector.bytes.begin(), parts_->collector.bytes.end()};
}

std::optional<std::string> Assembler::encode(std::string_view text) {
  prepare();
  auto& line = parts_->line;
  if (text.size() + 2 > line.size())
    return std::nullopt;
  *std::ranges::copy(text, line.begin()).out = '\n';
  line[text.size() + 1] = 0;
  static_cast<llvm::AsmLexer&>(parts_->parser->getLexer()).setBuffer({line.data(), text.size() + 1});
  if (parts_->parser->Run(/*NoInitialTextSection=*/true, /*NoFinalize=*/true)) {
    // The context remembers an error, and would fail every later instruction.
    parts_.reset();
    return std::nullopt;
  }
  return std::string(parts_->collector.bytes.begin(), parts_->collector.bytes.end());
}

} // namespace ravel::amdgpu
