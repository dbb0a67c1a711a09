#include "oracles/llvm/toolchain/module.h"

#include "support/text.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

namespace ravel::llvm_ir {
namespace {

using oracles::Format;

class ModuleArtifact final : public oracles::Artifact {
public:
  explicit ModuleArtifact(std::string text) : text_(std::move(text)) {}
  explicit ModuleArtifact(std::shared_ptr<Parsed> module) : parsed(std::move(module)) {}

  Format format() const override { return Format::LlvmText; }
  // Text is kept as it came: an older LLVM could not read the linked one's print of it.
  std::string bytes() const override { return text_ ? *text_ : parsed->text(); }

  mutable std::shared_ptr<Parsed> parsed;

private:
  std::optional<std::string> text_;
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

// Analyses hold handles to the module's values.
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

std::string Parsed::complaints() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::verifyModule(*module_, &out);
  return text;
}

oracles::ArtifactPtr module_artifact(std::string text) { return std::make_unique<ModuleArtifact>(std::move(text)); }

oracles::ArtifactPtr module_artifact(std::shared_ptr<Parsed> parsed) {
  return std::make_unique<ModuleArtifact>(std::move(parsed));
}

oracles::OrOutcome<std::shared_ptr<Parsed>> parse(const oracles::Artifact& artifact) {
  const auto* own = dynamic_cast<const ModuleArtifact*>(&artifact);
  if (own && own->parsed)
    return own->parsed;
  auto parsed = Parsed::read(artifact.bytes(), "module");
  if (!parsed)
    return std::unexpected(oracles::undecided("the linked LLVM cannot parse the IR", parsed.error().message));
  if (own)
    own->parsed = *parsed;
  return *parsed;
}

} // namespace ravel::llvm_ir
