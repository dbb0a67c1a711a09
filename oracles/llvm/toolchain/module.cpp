#include "oracles/llvm/toolchain/module.h"

#include "oracles/llvm/toolchain/respell.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

namespace ravel::llvm_ir {
namespace {

using oracles::OrOutcome;

/// An error of the parser reads `module:LINE:COLUMN: what`, and the line follows.
oracles::Outcome too_new(const Error& problem) {
  const std::string line = first_line(problem.message);
  return oracles::undecided(fmt::format("the IR may be too new for the linked LLVM {}, which cannot parse it: {}",
                                        LLVM_VERSION_MAJOR, trim(line.substr(line.find(": ") + 1))),
                            problem.message);
}

OrOutcome<std::shared_ptr<Parsed>> read_any_release(std::string_view bytes) {
  auto parsed = Parsed::read(bytes, "module");
  if (!parsed && llvm::identify_magic(bytes) != llvm::file_magic::bitcode)
    parsed = Parsed::read(respell_for_linked(bytes), "module");
  if (!parsed)
    return std::unexpected(too_new(parsed.error()));
  return *std::move(parsed);
}

class TextOrModule final : public ModuleArtifact {
public:
  explicit TextOrModule(std::string text) : text_(std::move(text)) {}
  explicit TextOrModule(std::shared_ptr<Parsed> module) : parsed_(std::move(module)) {}

  // Text is kept as it came: an older LLVM could not read the linked one's printout of it.
  std::string bytes() const override { return text_ ? *text_ : parsed_->text(); }

  OrOutcome<std::shared_ptr<Parsed>> parsed() const override {
    if (!parsed_) {
      RAVEL_LET(module, read_any_release(*text_));
      parsed_ = std::move(module);
    }
    return parsed_;
  }

private:
  std::optional<std::string> text_;
  mutable std::shared_ptr<Parsed> parsed_;
};

void collect_error(const llvm::DiagnosticInfo* diagnostic, void* errors) {
  if (diagnostic->getSeverity() != llvm::DS_Error)
    return;
  llvm::raw_string_ostream out(*static_cast<std::string*>(errors));
  llvm::DiagnosticPrinterRawOStream printer(out);
  diagnostic->print(printer);
  out << '\n';
}

} // namespace

Parsed::Parsed() : context_(std::make_unique<llvm::LLVMContext>()) {
  context_->setDiagnosticHandlerCallBack(collect_error, &errors_, /*RespectFilters=*/true);
}

// The analyses go first, since they hold handles to the module's values.
Parsed::~Parsed() { analyses.reset(); }

Result<std::shared_ptr<Parsed>> Parsed::read(std::string_view bytes, std::string_view file_name) {
  auto parsed = std::make_shared<Parsed>();
  // The lexer needs a zero after the text.
  const std::string terminated(without_bom(bytes));
  llvm::SMDiagnostic diagnostic;
  parsed->module_ = llvm::parseIR(llvm::MemoryBufferRef(terminated, file_name), diagnostic, *parsed->context_);
  if (parsed->module_)
    return parsed;
  std::string message;
  llvm::raw_string_ostream out(message);
  diagnostic.print(nullptr, out, /*ShowColors=*/false, /*ShowKindLabel=*/false);
  return error("{}", trim(message));
}

std::string Parsed::text() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  module_->print(out, nullptr);
  return text;
}

std::string plain_text(const Parsed& parsed) {
  for (llvm::Function& function : parsed.module())
    if (function.isIntrinsic())
      function.setAttributes({});
  parsed.module().setSourceFileName("");
  parsed.module().setModuleIdentifier("");
  const std::string printed = parsed.text();
  std::string text;
  for (llvm::StringRef line : llvm::split(printed, '\n'))
    if (!line.starts_with("; Function Attrs:"))
      text += line.substr(0, line.find(" ; preds = ")).rtrim(' ').str() + '\n';
  return std::string(trim(text)) + '\n';
}

std::string Parsed::complaints() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::verifyModule(*module_, &out);
  return text;
}

std::optional<std::string> Parsed::unknown_architecture() const {
  const llvm::Triple triple(module_->getTargetTriple());
  const llvm::StringRef name = triple.getArchName();
  if (triple.getArch() != llvm::Triple::UnknownArch || name.empty() || name == "unknown")
    return std::nullopt;
  return name.str();
}

std::unique_ptr<ModuleArtifact> module_artifact(std::string text) {
  return std::make_unique<TextOrModule>(std::move(text));
}

std::unique_ptr<ModuleArtifact> module_artifact(std::shared_ptr<Parsed> parsed) {
  return std::make_unique<TextOrModule>(std::move(parsed));
}

oracles::OrOutcome<std::shared_ptr<Parsed>> parse(const oracles::Artifact& artifact) {
  const auto* own = dynamic_cast<const ModuleArtifact*>(&artifact);
  return own ? own->parsed() : read_any_release(artifact.bytes());
}

} // namespace ravel::llvm_ir
