#include "oracles/amdgpu/entries.h"

#include "oracles/llvm/evaluator/audit.h"
#include "oracles/llvm/evaluator/queries.h"
#include "oracles/llvm/toolchain/module.h"
#include "support/text.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace ravel::amdgpu {
namespace {

constexpr size_t max_listed_names = 20;

/// Whether another function's code uses this one. Being in a list such as `llvm.used` does not count.
bool is_used_by_others(const llvm::Function& function) {
  return llvm::any_of(function.users(), [&](const llvm::User* user) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction && instruction->getFunction() != &function;
  });
}

/// Functions that only call each other are all used, though no entry reaches them. The first of them becomes an entry.
void add_unreached(llvm::Module& module, std::vector<llvm::Function*>& entries) {
  Globals reached;
  for (const llvm::Function* entry : entries)
    reached.merge(reached_from(*entry));
  for (llvm::Function& function : module)
    if (!function.isDeclaration() && !reached.contains(&function)) {
      entries.push_back(&function);
      reached.merge(reached_from(function));
    }
}

std::string list_names(std::span<llvm::Function* const> functions) {
  std::vector<std::string> names;
  for (const llvm::Function* function : functions.first(std::min(functions.size(), max_listed_names)))
    names.push_back(function->getName().str());
  return join(names, ", ") + (functions.size() > max_listed_names ? ", ..." : "");
}

} // namespace

Result<std::vector<llvm::Function*>> choose_entries(llvm::Module& module, const oracles::Settings& settings,
                                                    bool with_functions) {
  std::string_view wanted = settings.at("kernel");
  if (wanted.starts_with('@'))
    wanted.remove_prefix(1);
  std::vector<llvm::Function*> entries;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || (!with_functions && !llvm_ir::is_amdgpu_kernel(function)))
      continue;
    if (!wanted.empty() && std::string_view(function.getName()) == wanted)
      return std::vector{&function};
    if (llvm_ir::is_amdgpu_kernel(function) || !is_used_by_others(function))
      entries.push_back(&function);
  }
  if (with_functions)
    add_unreached(module, entries);
  if (entries.empty())
    return error("the module defines no {}", with_functions ? "function to run" : "amdgpu_kernel function");
  const auto is_kernel = [](const llvm::Function* entry) { return llvm_ir::is_amdgpu_kernel(*entry); };
  if ((!settings.at("args").empty() || !settings.at("launch").empty()) && llvm::any_of(entries, is_kernel))
    std::erase_if(entries, std::not_fn(is_kernel));
  if (!wanted.empty() || (entries.size() > 1 && !settings.at("args").empty()))
    return error("set kernel= to one of the module's kernels: {}", list_names(entries));
  return entries;
}

Result<std::vector<Entry>> kernel_entries(const oracles::Artifact& module, const oracles::Settings& settings) {
  const auto parsed = llvm_ir::parse(module);
  if (!parsed)
    return error("{}", parsed.error().message);
  RAVEL_LET(kernels, choose_entries((*parsed)->module(), settings, false));
  std::vector<Entry> entries;
  entries.reserve(kernels.size());
  for (const llvm::Function* kernel : kernels)
    entries.push_back({kernel->getName().str(), kernel->getName().str()});
  return entries;
}

Globals reached_from(const llvm::Function& function) {
  Globals reached;
  llvm::SmallPtrSet<const llvm::Constant*, 32> seen{&function};
  llvm::SmallVector<const llvm::Constant*> pending{&function};
  const auto follow = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operand_values())
      if (const auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand);
          constant && !llvm::isa<llvm::ConstantData>(constant) && seen.insert(constant).second)
        pending.push_back(constant);
  };
  while (!pending.empty()) {
    const llvm::Constant* constant = pending.pop_back_val();
    if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(constant))
      reached.insert(global);
    follow(*constant);
    if (const auto* callee = llvm::dyn_cast<llvm::Function>(constant))
      for (const llvm::Instruction& instruction : llvm::instructions(*callee))
        follow(instruction);
  }
  return reached;
}

void keep_only(llvm::Module& module, const Globals& kept) {
  std::vector<llvm::GlobalValue*> others;
  for (llvm::GlobalValue& global : module.global_values())
    if (!kept.contains(&global))
      others.push_back(&global);
  for (llvm::GlobalValue* global : others)
    global->replaceAllUsesWith(llvm::PoisonValue::get(global->getType()));
  for (llvm::GlobalValue* global : others)
    global->eraseFromParent();
}

oracles::OrOutcome<std::vector<std::string>> slice(const oracles::Artifact& module, std::span<const Entry> entries) {
  const std::string whole = module.bytes();
  RAVEL_LET(parsed, llvm_ir::parse(*oracles::make_artifact(module.format(), whole)));
  llvm::Module& source = parsed->module();
  // If the parser has dropped lifetime markers, the text stays whole, since only the text tells the evaluator of that.
  if (llvm_ir::lost_lifetime_markers(whole, source))
    return std::vector(entries.size(), whole);
  llvm::StripDebugInfo(source);
  std::vector<std::string> texts;
  for (const Entry& entry : entries) {
    std::string& text = texts.emplace_back();
    const llvm::Function* kernel = entry.obstacle.empty() ? source.getFunction(entry.kernel) : nullptr;
    if (!kernel)
      continue;
    const Globals needed = reached_from(*kernel);
    llvm::ValueToValueMapTy copies;
    const auto copy =
        llvm::CloneModule(source, copies, [&](const llvm::GlobalValue* global) { return needed.contains(global); });
    keep_only(*copy, reached_from(*copy->getFunction(entry.kernel)));
    llvm::raw_string_ostream(text) << *copy;
  }
  return texts;
}

} // namespace ravel::amdgpu
