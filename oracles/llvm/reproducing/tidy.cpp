#include "oracles/llvm/reproducing/tidy.h"

#include "oracles/llvm/reproducing/names.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/settings.h"
#include "support/text.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace ravel::llvm_ir {
namespace {

using oracles::Standalone;

struct Subject {
  llvm::Module& module;
  std::string entry;
  ir::Settings settings;
};

void drop_empty_offsets(Subject& subject) {
  for (llvm::Function& function : subject.module)
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (auto* offset = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction); offset && offset->hasAllZeroIndices()) {
        offset->replaceAllUsesWith(offset->getPointerOperand());
        offset->eraseFromParent();
      }
}

void drop_dead_instructions(Subject& subject) {
  llvm::SmallVector<llvm::WeakTrackingVH> dead;
  for (llvm::Function& function : subject.module)
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (llvm::isInstructionTriviallyDead(&instruction))
        dead.emplace_back(&instruction);
  llvm::RecursivelyDeleteTriviallyDeadInstructions(dead);
}

void drop_unused_globals(Subject& subject) {
  for (bool changed = true; std::exchange(changed, false);)
    for (llvm::Function& function : llvm::make_early_inc_range(subject.module))
      if (function.use_empty() && function.getName() != subject.entry) {
        function.eraseFromParent();
        changed = true;
      }
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(subject.module.globals()))
    if (variable.use_empty())
      variable.eraseFromParent();
}

void drop_unused_parameters(Subject& subject) {
  llvm::Function* old = subject.module.getFunction(subject.entry);
  const auto given = subject.settings.find("args");
  if (!old || !old->use_empty() || given == subject.settings.end())
    return;
  const std::vector<std::string> values = oracles::list_items(given->second);
  std::vector<std::string> kept_values;
  std::vector<llvm::Type*> types;
  std::vector<llvm::AttributeSet> attributes;
  const llvm::AttributeList all = old->getAttributes();
  for (const llvm::Argument& parameter : old->args())
    if (!parameter.use_empty() && parameter.getArgNo() < values.size()) {
      kept_values.push_back(values[parameter.getArgNo()]);
      types.push_back(parameter.getType());
      attributes.push_back(all.getParamAttrs(parameter.getArgNo()));
    }
  if (values.size() != old->arg_size() || types.size() == old->arg_size())
    return;

  auto* lean = llvm::Function::Create(llvm::FunctionType::get(old->getReturnType(), types, false), old->getLinkage());
  subject.module.getFunctionList().insert(old->getIterator(), lean);
  lean->copyAttributesFrom(old);
  lean->setAttributes(llvm::AttributeList::get(old->getContext(), all.getFnAttrs(), all.getRetAttrs(), attributes));
  lean->takeName(old);
  lean->splice(lean->begin(), old);
  llvm::Argument* next = lean->arg_begin();
  for (llvm::Argument& parameter : old->args())
    if (!parameter.use_empty()) {
      next->takeName(&parameter);
      parameter.replaceAllUsesWith(next++);
    }
  old->eraseFromParent();
  given->second = join(kept_values, ",");
}

void drop_layout(Subject& subject) { subject.module.setDataLayout(""); }

void rename(Subject& subject) {
  for (llvm::Function& function : subject.module)
    give_names(function);
}

using Step = void (*)(Subject&);
constexpr Step steps[] = {
    drop_empty_offsets, drop_dead_instructions, drop_unused_globals, drop_unused_parameters, drop_layout, rename};

std::optional<Standalone> after(std::span<const Step> some, const Standalone& original, std::string_view entry) {
  const auto parsed = parse(*make_artifact(original.file.format, original.file.bytes));
  if (!parsed)
    return std::nullopt;
  Subject subject{(*parsed)->module(), std::string(entry), original.settings};
  // Reading a module gives it its triple's data layout, which is dropped again unless the text named one.
  if (!original.file.bytes.contains("target datalayout"))
    drop_layout(subject);
  for (const Step step : some)
    step(subject);
  return Standalone{{oracles::Format::LlvmText, plain_text(**parsed), original.file.name}, subject.settings};
}

} // namespace

std::vector<Standalone> tidier(const Standalone& module, std::string_view entry) {
  std::vector<Standalone> spellings;
  const auto offer = [&](std::span<const Step> some) {
    auto spelling = after(some, module, entry);
    const auto is_same = [&](const Standalone& other) { return other.file.bytes == spelling->file.bytes; };
    if (spelling && !is_same(module) && std::ranges::none_of(spellings, is_same))
      spellings.push_back(*std::move(spelling));
  };
  offer(steps);
  for (const Step& step : steps)
    offer({&step, 1});
  return spellings;
}

std::string validity_in_words(bool defined) {
  return fmt::format("LLVM's verifier accepts the input.{}",
                     defined
                         ? " An evaluator of LLVM IR, which tracks `poison` and `undef`, runs it to its end on these "
                           "values: no branch or address depends on either, and every access is in bounds. The "
                           "expected values are that run's."
                         : "");
}

} // namespace ravel::llvm_ir
