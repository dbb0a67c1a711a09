#pragma once

#include "oracles/artifact.h"
#include "oracles/outcome.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace ravel::llvm_ir {

/// A module in the linked library's memory, with a context of its own.
class Parsed {
public:
  /// Reads text or bitcode, without verifying it. The error is LLVM's own.
  static Result<std::shared_ptr<Parsed>> read(std::string_view bytes, std::string_view file_name);
  Parsed();
  ~Parsed();

  llvm::Module& module() const { return *module_; }
  std::string text() const;
  /// The verifier's complaints; empty if the module is valid.
  std::string complaints() const;
  /// The first part of the module's triple, if the linked library does not know it. `opt` refuses such a module.
  std::optional<std::string> unknown_architecture() const;
  /// The errors that LLVM has reported through the context since the last call, such as a backend's.
  std::string take_errors() { return std::exchange(errors_, {}); }

  /// The analyses that passes have left, kept so that a pipeline run a pass at a time behaves as it does whole.
  /// Reset it after changing the module in any other way.
  struct Analyses;
  std::shared_ptr<Analyses> analyses;

private:
  std::string errors_;
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
};

/// The module's text, without LLVM's comments and the attributes of intrinsics, which every release knows and which an
/// older one may not be able to read. It drops those from the module.
std::string plain_text(const Parsed& parsed);

/// An artifact of LLVM text that keeps its parsed form.
class ModuleArtifact : public oracles::Artifact {
public:
  oracles::Format format() const override { return oracles::Format::LlvmText; }
  virtual oracles::OrOutcome<std::shared_ptr<Parsed>> parsed() const = 0;
};

/// An artifact of LLVM text that is parsed at most once, when first needed.
std::unique_ptr<ModuleArtifact> module_artifact(std::string text);
/// An artifact of LLVM text that is printed only when needed.
std::unique_ptr<ModuleArtifact> module_artifact(std::shared_ptr<Parsed> parsed);

/// The module in any artifact of LLVM text or bitcode. It is the artifact's own, so change it only if the artifact is
/// then dropped. A newer LLVM may have written it, so its new spellings are read too, and what is still too new for the
/// linked library is `undecided`.
oracles::OrOutcome<std::shared_ptr<Parsed>> parse(const oracles::Artifact& artifact);

} // namespace ravel::llvm_ir
