#include "oracles/llvm/toolchain/linked.h"

#include "oracles/activity.h"
#include "oracles/llvm/toolchain/pass_features.h"
#include "oracles/llvm/toolchain/rebuilt_passes.h"
#include "oracles/llvm/toolchain/target_machine.h"
#include "support/text.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include <map>

namespace ravel::llvm_ir {
namespace {

using oracles::Kind;
using oracles::Outcome;

/// What runs passes for one target. Making one costs more than most passes do, so each is kept for the process.
struct Builder {
  explicit Builder(const Target& target)
      : machine(target.triple.empty() ? nullptr : make_target_machine(target).value_or(nullptr)),
        passes(machine.get(), {}, std::nullopt, &callbacks) {
    register_rebuilt_passes(passes);
    callbacks.registerBeforeNonSkippedPassCallback([this](llvm::StringRef name, const llvm::Any&) {
      if (!is_adaptor(name))
        oracles::rename_activity(pipeline_name(name));
    });
    callbacks.registerShouldRunOptionalPassCallback([this](llvm::StringRef, const llvm::Any& unit) {
      const auto* function = llvm::any_cast<const llvm::Function*>(&unit);
      return !broken && !(function && (*function)->hasOptNone());
    });
    callbacks.registerAfterPassCallback(
        [this](llvm::StringRef name, const llvm::Any&, const llvm::PreservedAnalyses& preserved) {
          if (!watched || broken || is_adaptor(name) || preserved.areAllPreserved())
            return;
          if (const std::string complaints = watched->complaints(); !complaints.empty()) {
            broken = invalid_module(complaints);
            broken->blame = pipeline_name(name);
          }
        });
  }

  static bool is_adaptor(llvm::StringRef name) { return name.contains("PassManager") || name.contains("PassAdaptor"); }

  llvm::StringRef pipeline_name(llvm::StringRef class_name) {
    const llvm::StringRef name = callbacks.getPassNameForClassName(class_name);
    return name.empty() ? class_name : name;
  }

  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::PassBuilder passes;
  /// The module to verify after each pass, and the first failure of that.
  const Parsed* watched = nullptr;
  std::optional<Outcome> broken;
};

Builder& builder_for(const Target& target) {
  static auto& builders = *new std::map<Target, Builder>;
  return builders.try_emplace(target, target).first->second;
}

Result<llvm::ModulePassManager> parse_pipeline(Builder& builder, const std::string& pipeline) {
  llvm::ModulePassManager manager;
  if (llvm::Error problem = builder.passes.parsePassPipeline(manager, with_rebuilt_passes(pipeline)))
    return error("{}", llvm::toString(std::move(problem)));
  return manager;
}

void stamp(llvm::Module& module, const Target& target) {
  for (llvm::Function& function : module)
    for (const auto& [key, value] : {std::pair("target-cpu", target.cpu), {"target-features", target.features}})
      if (!value.empty() && !function.isIntrinsic() && !function.hasFnAttribute(key))
        function.addFnAttr(key, value);
}

} // namespace

struct Parsed::Analyses {
  explicit Analyses(llvm::PassBuilder& passes) : builder(&passes) {
    passes.registerModuleAnalyses(modules);
    passes.registerCGSCCAnalyses(components);
    passes.registerFunctionAnalyses(functions);
    passes.registerLoopAnalyses(loops);
    passes.crossRegisterProxies(loops, functions, components, modules);
  }

  const llvm::PassBuilder* builder;
  // LLVM requires this order, so that they are destroyed from the outside in.
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
};

namespace in_process {

Result<> admit(const Passes& passes) {
  Builder& builder = builder_for(passes.target.value_or(Target{}));
  if (passes.target && !builder.machine)
    return error("the linked LLVM has no target for {}", passes.target->triple);
  RAVEL_TRY(parse_pipeline(builder, passes.pipeline));
  return {};
}

std::string name_of_class(std::string_view name) { return builder_for({}).pipeline_name(name).str(); }

Outcome run(Parsed& parsed, const Passes& passes) {
  llvm::Module& module = parsed.module();
  const Target target = passes.target.value_or(Target{llvm::Triple(module.getTargetTriple()).str()});
  Builder& builder = builder_for(target);
  auto manager = parse_pipeline(builder, passes.pipeline);
  if (!manager)
    return oracles::undecided("LLVM cannot parse the pipeline", manager.error().message);

  if (!parsed.analyses || parsed.analyses->builder != &builder.passes) {
    parsed.analyses = std::make_shared<Parsed::Analyses>(builder.passes);
    stamp(module, target);
    if (builder.machine) {
      module.setTargetTriple(std::remove_cvref_t<decltype(module.getTargetTriple())>(target.triple));
      if (module.getDataLayoutStr().empty())
        module.setDataLayout(builder.machine->createDataLayout());
    }
  }

  builder.watched = passes.verify_each ? &parsed : nullptr;
  builder.broken.reset();
  const BlockForms before = block_forms(module);
  manager->run(module, parsed.analyses->modules);
  note_pass(passes.pipeline, before, block_forms(module));
  if (const std::string errors = parsed.take_errors(); !errors.empty())
    return oracles::fail(Kind::Crash, "error: " + first_line(errors), errors);
  return builder.broken.value_or(oracles::pass());
}

bool has_stale_loops(const Parsed& parsed) {
  return parsed.analyses && llvm::any_of(parsed.module(), [&](llvm::Function& function) {
           const llvm::LoopInfo* kept = parsed.analyses->functions.getCachedResult<llvm::LoopAnalysis>(function);
           if (!kept)
             return false;
           const llvm::LoopInfo fresh((llvm::DominatorTree(function)));
           return llvm::any_of(function, [&](const llvm::BasicBlock& block) {
             return kept->getLoopDepth(&block) != fresh.getLoopDepth(&block);
           });
         });
}

Outcome link(Parsed& destination, std::string_view source) {
  const std::string terminated(source);
  llvm::SMDiagnostic diagnostic;
  auto module = llvm::parseIR({terminated, "module"}, diagnostic, destination.module().getContext());
  if (!module)
    return oracles::undecided("the linked LLVM cannot parse the IR", diagnostic.getMessage().str());
  destination.analyses.reset();
  if (!llvm::Linker::linkModules(destination.module(), std::move(module)))
    return oracles::pass();
  const std::string errors = destination.take_errors();
  return oracles::fail(Kind::Crash, first_line(errors), errors);
}

} // namespace in_process
} // namespace ravel::llvm_ir
