#include "oracles/llvm/completion/complete.h"

#include "oracles/llvm/completion/parameters.h"
#include "oracles/llvm/evaluator/outline.h"
#include "oracles/llvm/evaluator/queries.h"
#include "oracles/llvm/toolchain/module.h"
#include "support/text.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace ravel::llvm_ir {
namespace {

constexpr std::string_view path_function = "ravel.block";

/// The module's functions, with callees before their callers. Recursive functions are left out, since each would have
/// to pass on the others' new parameters.
std::vector<llvm::Function*> callees_first(llvm::Module& module) {
  llvm::CallGraph graph(module);
  std::vector<llvm::Function*> functions;
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component)
    if (llvm::Function* function = component->front()->getFunction();
        function && !function->isDeclaration() && !component.hasCycle())
      functions.push_back(function);
  return functions;
}

bool hides_its_path(const llvm::Function& function) {
  if (function.size() == 1 || !function.use_empty())
    return false;
  const Outline outline = outline_of(function);
  const bool returns = std::ranges::any_of(outline.blocks, [&](const llvm::BasicBlock* block) {
    return block->getParent() == &function && llvm::isa<llvm::ReturnInst>(block->back());
  });
  return !returns || (function.getReturnType()->isVoidTy() && !outline.has_effect);
}

void tell_path(llvm::Function& function) {
  llvm::IRBuilder<> builder(function.getContext());
  const llvm::FunctionCallee told =
      function.getParent()->getOrInsertFunction(path_function, builder.getVoidTy(), builder.getInt32Ty());
  for (uint32_t number = 0; llvm::BasicBlock& block : function) {
    if (block.getFirstInsertionPt() == block.end())
      continue;
    builder.SetInsertPoint(&block, block.getFirstInsertionPt());
    builder.CreateCall(told, builder.getInt32(number++));
  }
}

/// Whether a call is to inline assembly, or to an intrinsic on an image or a buffer. The evaluator cannot run these,
/// and what they do does not matter to the shape of a graph.
bool acts_outside(const llvm::CallInst& call) {
  const llvm::StringRef name = call.getCalledOperand()->getName();
  return call.isInlineAsm() ||
         (name.starts_with("llvm.amdgcn.") && (name.contains(".image.") || name.contains(".buffer.")));
}

/// Turns each call for which `acts_outside` holds into a call of a declared function, on the numbers among its
/// arguments. Returns false if there is no such call.
bool declare_outside_calls(llvm::Function& function) {
  bool found = false;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (!call || !acts_outside(*call))
      continue;
    std::vector<llvm::Value*> arguments;
    std::vector<llvm::Type*> types;
    for (llvm::Value* argument : call->args())
      if (llvm::Type* type = argument->getType();
          !llvm::isa<llvm::UndefValue>(argument) && (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy())) {
        arguments.push_back(argument);
        types.push_back(type);
      }
    llvm::Function* declared =
        llvm::Function::Create(llvm::FunctionType::get(call->getType(), types, false),
                               llvm::GlobalValue::ExternalLinkage, "ravel.outside", function.getParent());
    llvm::CallInst* event = llvm::IRBuilder<>(call).CreateCall(declared, arguments);
    event->takeName(call);
    call->replaceAllUsesWith(event);
    call->eraseFromParent();
    found = true;
  }
  return found;
}

/// Whether inline assembly may write memory. Emptying such assembly could leave a kernel with nothing to compare.
bool may_store(const llvm::InlineAsm& assembly) {
  const std::string text = lower_case(llvm::StringRef(assembly.getAsmString()).str());
  return std::ranges::any_of(std::array{"store", "write_b", "atomic"},
                             [&](const char* word) { return text.contains(word); });
}

/// Whether some value must be in a scalar register. Only a kernel's new parameters are sure to be in one.
bool needs_scalars(const llvm::Module& module) {
  for (const llvm::Function& function : module)
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
        const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
        if (call->getAttributes().hasAttrSomewhere(llvm::Attribute::InReg) ||
            (assembly && call->arg_size() != 0 && llvm::StringRef(assembly->getConstraintString()).contains('s')))
          return true;
      }
  return false;
}

/// Takes the instructions out of inline assembly, which keeps its operands and clobbers. Its results become values for
/// the search to choose. Returns false if the function has no such assembly.
bool empty_assembly(llvm::Function& function) {
  const auto is_comment = [](const std::string& line) { return line.starts_with(';') || line.starts_with("//"); };
  bool found = false;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const auto* assembly = call ? llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
    if (!assembly || may_store(*assembly) ||
        std::ranges::all_of(ravel::split(llvm::StringRef(assembly->getAsmString()), '\n'), is_comment))
      continue;
    call->setCalledOperand(llvm::InlineAsm::get(assembly->getFunctionType(), "", assembly->getConstraintString(),
                                                assembly->hasSideEffects()));
    if (!call->use_empty())
      call->replaceAllUsesWith(llvm::PoisonValue::get(call->getType()));
    found = true;
  }
  return found;
}

/// Removes the attributes that the new calls of declared functions would make untrue, in the callers too.
void allow_events(llvm::Module& module) {
  for (llvm::Function& function : module)
    for (const auto promise : {llvm::Attribute::Memory, llvm::Attribute::Speculatable, llvm::Attribute::NoSync}) {
      if (function.isDeclaration())
        continue;
      function.removeFnAttr(promise);
      for (llvm::User* user : function.users())
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(user))
          call->removeFnAttr(promise);
    }
}

} // namespace

std::optional<Completed> complete(const oracles::Artifact& module, Use use) {
  const auto parsed = parse(*module_artifact(module.bytes()));
  if (!parsed || !(*parsed)->complaints().empty())
    return std::nullopt;
  llvm::Module& copy = (*parsed)->module();
  const bool may_tell = use == Use::Functions && !copy.getNamedValue(path_function);
  const bool only_kernels = use == Use::Kernels && needs_scalars(copy);
  Completed completed;
  bool is_changed = false;
  bool has_events = false;
  for (llvm::Function* function : callees_first(copy)) {
    has_events |= use == Use::Functions && declare_outside_calls(*function);
    is_changed |= use == Use::Kernels && empty_assembly(*function);
    if (may_tell && hides_its_path(*function)) {
      tell_path(*function);
      has_events = completed.tells_path = true;
    }
    if (!only_kernels || is_amdgpu_kernel(*function))
      is_changed |= add_parameters(*function, use);
  }
  if (has_events)
    allow_events(copy);
  if ((!is_changed && !has_events) || !(*parsed)->complaints().empty())
    return std::nullopt;
  completed.text = (*parsed)->text();
  return completed;
}

} // namespace ravel::llvm_ir
