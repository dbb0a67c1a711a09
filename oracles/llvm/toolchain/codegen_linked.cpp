#include "oracles/llvm/toolchain/codegen_linked.h"

#include "oracles/activity.h"
#include "oracles/llvm/toolchain/forked.h"
#include "oracles/llvm/toolchain/linked.h"
#include "oracles/llvm/toolchain/machine_code_api.h"
#include "oracles/llvm/toolchain/pass_features.h"
#include "oracles/llvm/toolchain/pass_names.h"
#include "oracles/llvm/toolchain/rebuilt_passes.h"
#include "oracles/llvm/toolchain/target_machine.h"
#include "support/text.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/IR/Verifier.h>
#include <llvm/InitializePasses.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Support/CommandLine.h>

#include <map>

namespace ravel::llvm_ir::in_process {
namespace {

/// Passes whose invalid output later passes would crash on, or silently turn into wrong code.
constexpr std::string_view verified_passes[] = {
    "amdgpu-promote-alloca", "amdgpu-unify-divergent-exit-nodes", "fix-irreducible",   "unify-loop-exits",
    "structurizecfg",        "split-region-exit-blocks",          "spirv-structurizer"};

/// Sets LLVM's global options for a scope.
class ScopedFlags {
public:
  ScopedFlags() = default;
  ScopedFlags(const ScopedFlags&) = delete;
  ~ScopedFlags() {
    for (llvm::cl::Option* option : set_)
      option->reset();
  }

  Result<> set(std::span<const std::string> flags) {
    for (const std::string& flag : flags) {
      const auto [name, value] = llvm::StringRef(flag).ltrim('-').split('=');
      llvm::cl::Option* option = flag.starts_with('-') ? llvm::cl::getRegisteredOptions().lookup(name) : nullptr;
      if (!option)
        return error("the linked LLVM has no option '{}'; write each as -NAME=VALUE, and use --llvm for llc's own",
                     flag);
      set_.push_back(option);
      if (option->addOccurrence(0, name, value))
        return error("the linked LLVM refuses the value in '{}'", flag);
    }
    return {};
  }

private:
  std::vector<llvm::cl::Option*> set_;
};

/// Making a machine's subtarget costs as much as a small module does, so each is kept for the process. Passes leave
/// the flags' effects in a machine, so those are part of the key.
Result<llvm::TargetMachine*> machine_for(const Codegen& codegen) {
  static auto& machines = *new std::map<Codegen, std::unique_ptr<llvm::TargetMachine>>;
  auto& machine = machines[codegen];
  if (!machine) {
    RAVEL_LET(made, make_target_machine(codegen.target, codegen.level));
    llvm::initializeCodeGen(*llvm::PassRegistry::getPassRegistry());
    machine = std::move(made);
    machine->Options.MCOptions.AsmVerbose = codegen.output == Codegen::Output::Assembly;
  }
  return machine.get();
}

/// A pass that only calls back. It preserves every analysis, so the passes round it behave as they do without it.
class Probe final : public llvm::FunctionPass {
public:
  explicit Probe(std::function<void(llvm::Function&)> callback) : FunctionPass(id), callback_(std::move(callback)) {}

  llvm::StringRef getPassName() const override { return "probe"; }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override { usage.setPreservesAll(); }
  bool runOnFunction(llvm::Function& function) override {
    callback_(function);
    return false;
  }

private:
  static inline char id = 0;
  std::function<void(llvm::Function&)> callback_;
};

/// A pipeline cannot be stopped midway. This makes an invalid function harmless, and keeps its graph for the analyses
/// that describe it.
void hollow_out(llvm::Function& function) {
  for (llvm::BasicBlock& block : function)
    while (!block.front().isTerminator()) {
      block.front().replaceAllUsesWith(llvm::PoisonValue::get(block.front().getType()));
      block.front().eraseFromParent();
    }
}

/// The backend's pipeline, with probes between its passes.
class Pipeline final : public llvm::legacy::PassManager, llvm::OptPassGate {
public:
  Pipeline(Parsed& parsed, PassLimits limits, const Codegen& codegen)
      : parsed_(parsed), limits_(std::move(limits)), verifies_(codegen.verify_passes), awaited_(codegen.start_before) {}

  void add(llvm::Pass* pass) override {
    if (pass->getAsImmutablePass())
      return PassManager::add(pass);
    const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
    const std::string name = pass_name(info ? info->getPassArgument() : pass->getPassName());
    if (name == awaited_)
      awaited_.clear();
    if (name == limits_.stop_before && !limits_.passes)
      limits_.passes = compiled.passes.size();
    if (awaited_.empty())
      compiled.passes.push_back(name);
    if (!awaited_.empty() || (limits_.passes && compiled.passes.size() > *limits_.passes)) {
      delete pass;
      return;
    }
    if (llvm::Pass* rebuilt = rebuilt_legacy_pass(name))
      delete std::exchange(pass, rebuilt);
    // Consecutive loop passes take turns on each loop, which a probe would change. A verifier's complaint belongs to
    // the pass before it. The last pass only frees memory, and in LLVM 19 a module analysis parts the printer from its
    // own probe, so a probe of the last would take the blame for the printer's later functions.
    const llvm::PassKind kind = pass->getPassKind();
    const bool continues = kind != llvm::PT_Function && kind == previous_kind_;
    if (kind <= llvm::PT_Function && !continues && name != "machineverifier" && name != "verify" &&
        pass->getPassName() != "Free MachineFunction")
      PassManager::add(new Probe([this, name](llvm::Function&) { enter(name); }));
    previous_kind_ = kind;
    PassManager::add(pass);
    if (verifies_ && std::ranges::find(verified_passes, name) != std::end(verified_passes))
      PassManager::add(new Probe([this](llvm::Function& function) { verify(function); }));
  }

  void run_all() {
    llvm::LLVMContext& context = parsed_.module().getContext();
    llvm::OptPassGate& usual = context.getOptPassGate();
    if (limits_.optional_passes)
      context.setOptPassGate(*this);
    run(parsed_.module());
    context.setOptPassGate(usual);
    take_errors();
  }

  mutable Compiled compiled;
  std::optional<oracles::Outcome> failure;

private:
  void enter(const std::string& name) {
    take_errors();
    current_ = name;
    oracles::rename_activity(name);
  }

  void record(oracles::Outcome outcome) {
    outcome.blame = current_;
    if (!failure)
      failure = std::move(outcome);
  }

  void take_errors() {
    if (const std::string errors = parsed_.take_errors(); !errors.empty())
      record(oracles::fail(oracles::Kind::Crash, "error: " + first_line(errors), errors));
  }

  void verify(llvm::Function& function) {
    note_pass(current_, {}, block_forms(function));
    std::string complaints;
    llvm::raw_string_ostream out(complaints);
    if (llvm::verifyFunction(function, &out))
      record(invalid_module(complaints + "\nllc does not verify between these passes. -print-after shows the IR."));
    if (failure)
      hollow_out(function);
  }

  bool isEnabled() const override { return true; }
#if LLVM_VERSION_MAJOR >= 21
  bool shouldRunPass(llvm::StringRef, llvm::StringRef) const override { return may_run(); }
#else
  bool shouldRunPass(llvm::StringRef, llvm::StringRef) override { return may_run(); }
#endif

  bool may_run() const {
    // Passes up to instruction selection always run. Some of their names recur after it, but never for a pass that can
    // be skipped.
    const auto selection = std::ranges::find(compiled.passes, "finalize-isel");
    if (std::find(compiled.passes.begin(), selection, current_) != selection)
      return true;
    compiled.optional_passes.push_back(current_);
    return compiled.optional_passes.size() <= *limits_.optional_passes;
  }

  Parsed& parsed_;
  PassLimits limits_;
  bool verifies_;
  /// The pass to start at, until it has been added.
  std::string awaited_;
  llvm::PassKind previous_kind_ = llvm::PT_Module;
  std::string current_;
};

oracles::OrOutcome<Compiled> compile_here(Parsed& parsed, const Codegen& codegen, const PassLimits& limits) {
  const auto refused = [](const Error& problem) { return std::unexpected(oracles::undecided(problem.message)); };
  initialize_targets();
  ScopedFlags flags;
  if (const auto set = flags.set(codegen.flags); !set)
    return refused(set.error());
  const auto machine = machine_for(codegen);
  if (!machine)
    return refused(machine.error());

  llvm::Module& module = parsed.module();
  parsed.analyses.reset();
  const llvm::Triple& triple = (*machine)->getTargetTriple();
  module.setTargetTriple(std::remove_cvref_t<decltype(module.getTargetTriple())>(triple.str()));
  module.setDataLayout((*machine)->createDataLayout());

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream out(bytes);
  Pipeline pipeline(parsed, limits, codegen);
  pipeline.add(new llvm::TargetLibraryInfoWrapperPass(triple));
  const auto type = codegen.output == Codegen::Output::Object ? llvm::CodeGenFileType::ObjectFile
                                                              : llvm::CodeGenFileType::AssemblyFile;
  if ((*machine)->addPassesToEmitFile(pipeline, out, nullptr, type, /*DisableVerify=*/false))
    return refused({fmt::format("the linked LLVM cannot write that kind of file for {}", codegen.target.triple)});
  pipeline.run_all();
  if (pipeline.failure)
    return std::unexpected(*std::move(pipeline.failure));
  pipeline.compiled.output = bytes.str();
  return std::move(pipeline.compiled);
}

oracles::OrOutcome<Compiled> compile_forked(Parsed& parsed, const Codegen& codegen, const PassLimits& limits) {
  // The machine is made before the fork, so that every later child inherits it.
  if (codegen.flags.empty())
    std::ignore = machine_for(codegen);
  const std::vector<std::string> parts = run_forked([&]() -> std::vector<std::string> {
    const auto compiled = compile_here(parsed, codegen, limits);
    if (compiled)
      return {compiled->output, join(compiled->passes, "\n"), join(compiled->optional_passes, "\n")};
    const oracles::Outcome& end = compiled.error();
    return {end.failed() ? std::string(name(end.kind)) : "", end.message, end.detail, end.blame};
  });
  if (parts.size() == 3)
    return Compiled{parts[0], split(parts[1], '\n'), split(parts[2], '\n')};
  const auto kind = oracles::find_kind(parts.at(0));
  oracles::Outcome end = kind ? oracles::fail(*kind, parts[1], parts[2]) : oracles::undecided(parts[1], parts[2]);
  end.blame = parts[3];
  return std::unexpected(std::move(end));
}

} // namespace

Result<> admit(const Codegen& codegen) {
  // These are checked here because, given a processor or a feature that it does not know, LLVM only prints a warning.
  RAVEL_LET(machine, machine_for({.target = {codegen.target.triple}}));
  if (!codegen.target.cpu.empty() && !mc::subtarget(*machine).isCPUStringValid(codegen.target.cpu))
    return error("the linked LLVM has no processor '{}' for {}", codegen.target.cpu, codegen.target.triple);
  const auto known = mc::subtarget(*machine).getAllProcessorFeatures();
  for (const std::string& feature : split(codegen.target.features, ','))
    if (std::ranges::none_of(known,
                             [&](const auto& row) { return llvm::StringRef(feature).ltrim("+-") == mc::name(row); }))
      return error("the linked LLVM has no feature '{}' for {}", feature, codegen.target.triple);
  return ScopedFlags().set(codegen.flags);
}

oracles::OrOutcome<Compiled> compile(Parsed& parsed, const Codegen& codegen, const PassLimits& limits) {
  // The SPIR-V backend numbers its ids in a static table that it never wholly clears, and keeps its types in the
  // subtarget. A second module in one process can therefore get the first one's ids.
  const bool keeps_state = codegen.target.triple.starts_with("spirv") && !limits.passes;
  return keeps_state ? compile_forked(parsed, codegen, limits) : compile_here(parsed, codegen, limits);
}

} // namespace ravel::llvm_ir::in_process
