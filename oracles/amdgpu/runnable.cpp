#include "oracles/amdgpu/runnable.h"

#include "oracles/amdgpu/chip_names.h"
#include "oracles/amdgpu/loader/disassembler.h"
#include "oracles/amdgpu/triple.h"
#include "oracles/amdgpu/wrapper.h"
#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/queries.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/target_machine.h"
#include "support/replace.h"
#include "support/text.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Triple.h>

namespace ravel::amdgpu {
namespace {

constexpr std::string_view wide_waves = "+wavefrontsize64";

/// The intrinsics that the evaluator has and some chips lack, by how their names start, with the first generation to
/// have them.
constexpr std::pair<std::string_view, uint32_t> newer_intrinsics[] = {
    {"llvm.amdgcn.permlane", 10},       {"llvm.amdgcn.mov.dpp8", 10},        {"llvm.amdgcn.permlane64", 11},
    {"llvm.amdgcn.permlane16.var", 12}, {"llvm.amdgcn.permlanex16.var", 12}, {"llvm.amdgcn.s.barrier.", 12}};

/// How R600 spells a lane's and a group's ids.
constexpr std::pair<std::string_view, std::string_view> r600_names[] = {
    {"@llvm.r600.read.tidig.", "@llvm.amdgcn.workitem.id."}, {"@llvm.r600.read.tgid.", "@llvm.amdgcn.workgroup.id."}};

std::string attribute(const llvm::Function& function, llvm::StringRef name) {
  return function.getFnAttribute(name).getValueAsString().str();
}

bool lacks(const Chip& chip, std::string_view intrinsic) {
  // These chips have no `v_mad_f32`.
  if (intrinsic.starts_with("llvm.amdgcn.fmad.ftz"))
    return chip.generation > 9 || chip.architected_scratch;
  return std::ranges::any_of(newer_intrinsics, [&](const auto& row) {
    return intrinsic.starts_with(row.first) && chip.generation < row.second;
  });
}

class Adapter {
public:
  Adapter(llvm::Module& module, const Options& options) : module_(module), options_(options) {}

  Result<Runnable> adapt(const oracles::Settings& settings) {
    for (llvm::Function& function : module_)
      if (!function.isDeclaration())
        retarget(function);
    const std::string triple = llvm::Triple(module_.getTargetTriple()).str();
    changed |= !options_.codegen.target.cpu.starts_with(chip_prefix_in_triple(triple)) ||
               (!triple.empty() && !is_for_hsa(triple));
    if (!options_.chip)
      return std::move(made_);

    define_variables();
    if (options_.only == Only::Run)
      drop_graphics_convention();
    RAVEL_LET(functions, choose_entries(module_, settings, true));
    for (const llvm::Function* function : functions)
      made_.entries.push_back(make_entry(*function));
    Globals needed;
    machine_.reset();
    for (size_t n = 0; Entry& entry : made_.entries) {
      llvm::Function& function = *functions[n++];
      if (!entry.obstacle.empty())
        continue;
      const llvm::Function& kernel = needs_wrapper(function) ? add_wrapper(function) : function;
      note_adapted(&kernel != &function);
      entry.kernel = kernel.getName();
      needed.merge(reached_from(kernel));
    }
    if (options_.only == Only::Run) {
      note_adapted(std::ranges::any_of(made_.entries, [](const Entry& entry) { return !entry.obstacle.empty(); }));
      // The loader refuses the whole code object if it calls even one function that it does not define.
      note_adapted(llvm::any_of(module_, [](const llvm::Function& function) {
        return function.isDeclaration() && !function.isIntrinsic() && !function.use_empty();
      }));
      changed |= llvm::any_of(module_.global_values(), [&](const llvm::GlobalValue& global) {
        return !global.isDeclaration() && !needed.contains(&global);
      });
      keep_only(module_, needed);
    }
    return std::move(made_);
  }

  bool changed = false;

private:
  void note_adapted(bool is_so) {
    changed |= is_so;
    made_.is_adapted |= is_so;
  }

  /// Makes a function's target attributes agree with the options. Its own chip would override theirs, and the linked
  /// library takes only the function's own features.
  void retarget(llvm::Function& function) {
    const llvm_ir::Target& target = options_.codegen.target;
    const std::string cpu = attribute(function, "target-cpu");
    if (!cpu.empty() && cpu != target.cpu) {
      function.removeFnAttr("target-cpu");
      function.removeFnAttr("target-features");
      changed = true;
    }
    if (!function.hasFnAttribute("target-features"))
      return;
    const std::vector<std::string> own = split(attribute(function, "target-features"), ',');
    std::vector<std::string> features = own;
    if (options_.only == Only::Run && cpu.empty())
      note_adapted(std::erase_if(features, [](const std::string& feature) {
                     return !feature.contains("wavefrontsize") && !is_runnable_feature(feature, true);
                   }) != 0);
    const bool is_wide = target.features.contains(wide_waves) || (options_.chip && !options_.chip->has_wave32());
    if (options_.chip && llvm::is_contained(own, is_wide ? "+wavefrontsize32" : wide_waves))
      std::erase_if(features, [](const std::string& feature) { return feature.contains("wavefrontsize"); });
    for (const std::string& feature : split(target.features, ','))
      if (!llvm::is_contained(features, feature))
        features.push_back(feature);
    if (features != own) {
      function.addFnAttr("target-features", join(features, ","));
      changed = true;
    }
  }

  /// Defines the variables that the module only declares. The evaluator takes them to hold zeros, and the loader has no
  /// other module to find them in.
  void define_variables() {
    for (llvm::GlobalVariable& variable : module_.globals()) {
      if (!variable.isDeclaration() || variable.use_empty() || !variable.getValueType()->isSized())
        continue;
      const bool is_local = variable.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
      if (module_.getDataLayout().getTypeAllocSize(variable.getValueType()) == 0)
        continue;
      llvm::Type* type = variable.getValueType();
      variable.setInitializer(is_local ? llvm::PoisonValue::get(type) : llvm::Constant::getNullValue(type));
      variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
      variable.setExternallyInitialized(!is_local);
      note_adapted(true);
    }
  }

  /// Replaces the calling convention `amdgpu_gfx`, which HSA refuses.
  void drop_graphics_convention() {
    const auto drop = [&](auto& holder) {
      if (holder.getCallingConv() == llvm::CallingConv::AMDGPU_Gfx) {
        holder.setCallingConv(llvm::CallingConv::C);
        note_adapted(true);
      }
    };
    for (llvm::Function& function : module_) {
      drop(function);
      for (llvm::Instruction& instruction : llvm::instructions(function))
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
          drop(*call);
    }
  }

  Entry make_entry(const llvm::Function& function) {
    Entry entry{.name = function.hasName() ? function.getName().str() : llvm_ir::operand_name(function).substr(1),
                .is_kernel = llvm_ir::is_amdgpu_kernel(function)};
    if (entry.is_kernel && !function.hasName())
      entry.obstacle = "the kernel has no name";
    else if (is_shader(function) && options_.only != Only::Run)
      entry.obstacle = "a shader is run only with only=run";
    else if (const Result<> callable = needs_wrapper(function) ? can_wrap(function) : Result<>(); !callable)
      entry.obstacle = callable.error().message;
    // A kernel that is compiled anyway is not examined, since its run may never reach what the evaluator lacks.
    else if (needs_wrapper(function) || options_.only == Only::Run)
      entry.obstacle = obstacle_within(function);
    return entry;
  }

  std::string obstacle_within(const llvm::Function& function) {
    const Globals reached = reached_from(function);
    for (const llvm::GlobalValue& global : module_.global_values())
      if (reached.contains(&global)) {
        const auto [known, fresh] = obstacles_.try_emplace(&global);
        if (fresh)
          known->second = obstacle_of(global);
        if (!known->second.empty())
          return known->second;
      }
    return {};
  }

  /// Says what in a global the chip may be unable to compile, or the loader unable to place. It is empty if there is
  /// nothing.
  std::string obstacle_of(const llvm::GlobalValue& global) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&global);
    if (!function)
      return {};
    if (function->isDeclaration() && !function->getName().starts_with("llvm."))
      return "it uses a function that the file only declares";
    if (function->isDeclaration())
      return lacks(*options_.chip, function->getName())
                 ? fmt::format("{} lacks `@{}`", options_.chip->name, function->getName().str())
                 : "";
    if (!machine_)
      machine_.emplace(module_,
                       llvm_ir::Rules{.reference = true, .original = true, .open_addresses = true, .in_step = true});
    for (const llvm_ir::Step& step : llvm_ir::decode(*machine_, *function).steps) {
      const auto* call = llvm::dyn_cast_or_null<llvm::CallBase>(step.source);
      const llvm::StringRef callee = call ? call->getCalledOperand()->getName() : "";
      if (call && (call->isInlineAsm() || callee.starts_with("llvm.amdgcn.") || callee.starts_with("llvm.r600.")))
        if (auto refusal = refusal_at(*machine_, step))
          return *std::move(refusal);
    }
    return {};
  }

  llvm::Module& module_;
  const Options& options_;
  Runnable made_;
  /// This is used only to decode functions, before any wrapper is added.
  std::optional<llvm_ir::Machine> machine_;
  std::map<const llvm::GlobalValue*, std::string> obstacles_;
};

} // namespace

Result<Runnable> make_runnable(const oracles::Artifact& module, const Options& options,
                               const oracles::Settings& settings) {
  RAVEL_LET(machine, llvm_ir::make_target_machine({std::string(amdgpu_triple)}));
  const llvm::DataLayout layout = machine->createDataLayout();
  const std::string own_bytes = module.bytes();
  std::string bytes = own_bytes;
  if (module.format() == oracles::Format::LlvmText && options.only == Only::Run)
    for (const auto& [old_name, name] : r600_names)
      bytes = replace_all(bytes, old_name, name);
  const bool is_respelled = bytes != own_bytes;
  // As under llc, an access that states no alignment gets the one of the target's data layout.
  const bool names_layout = module.format() != oracles::Format::LlvmText || bytes.contains("target datalayout");
  if (!names_layout)
    bytes = fmt::format("target datalayout = \"{}\" {}", layout.getStringRepresentation(), without_bom(bytes));
  const auto parsed = llvm_ir::parse(*oracles::make_artifact(module.format(), bytes));
  if (!parsed)
    return error("{}", parsed.error().message);

  // The backend replaces the data layout, so the evaluator must not follow another.
  llvm::Module& code = (*parsed)->module();
  const bool is_foreign = llvm::any_of(llvm::seq(0U, 6U), [&](unsigned space) {
    return code.getDataLayout().getPointerSize(space) != layout.getPointerSize(space);
  });
  code.setDataLayout(layout);
  Adapter adapter(code, options);
  RAVEL_LET(made, adapter.adapt(settings));
  if (adapter.changed || is_foreign || is_respelled) {
    code.setTargetTriple(std::remove_cvref_t<decltype(code.getTargetTriple())>(options.codegen.target.triple));
    code.setDataLayout("");
    made.text = llvm_ir::plain_text(**parsed);
  }
  return std::move(made);
}

} // namespace ravel::amdgpu
